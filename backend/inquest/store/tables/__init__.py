"""The tables. Each module here has its migration in migrations/versions."""
