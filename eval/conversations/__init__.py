"""Conversations for `inquest ask`, with the SQL that says what each answer must hold."""
