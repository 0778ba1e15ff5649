"""Postmortems that check the reporter's account."""
