CREATE TABLE users (
    username TEXT PRIMARY KEY,
    merchant_id TEXT NOT NULL REFERENCES merchants,
    salt TEXT NOT NULL,
    rounds INTEGER NOT NULL,
    password_hash TEXT NOT NULL
);
CREATE TABLE sessions (token_hash TEXT PRIMARY KEY, username TEXT NOT NULL REFERENCES users, created_at TEXT NOT NULL);
