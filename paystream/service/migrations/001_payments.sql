CREATE TABLE merchants (id TEXT PRIMARY KEY, key_hash TEXT NOT NULL UNIQUE);

CREATE TABLE payments (
    id TEXT PRIMARY KEY,
    merchant_id TEXT NOT NULL REFERENCES merchants,
    order_id TEXT NOT NULL,
    customer_id TEXT NOT NULL,
    order_amount TEXT NOT NULL,
    amount_minor INTEGER NOT NULL,
    currency TEXT NOT NULL,
    charge_id TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at TEXT NOT NULL
);
CREATE INDEX payments_by_merchant ON payments (merchant_id, created_at);
CREATE INDEX payments_by_status ON payments (status);
