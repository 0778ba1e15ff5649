CREATE TABLE receipt_outbox (payment_id TEXT NOT NULL REFERENCES payments, address TEXT NOT NULL);
