CREATE TABLE refunds (
    id TEXT PRIMARY KEY,
    payment_id TEXT NOT NULL REFERENCES payments,
    amount_minor INTEGER NOT NULL,
    created_at TEXT NOT NULL
);
CREATE INDEX refunds_by_payment ON refunds (payment_id);
