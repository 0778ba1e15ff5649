ALTER TABLE payments ADD COLUMN reconciled INTEGER NOT NULL DEFAULT 0;
CREATE INDEX payments_to_reconcile ON payments (reconciled) WHERE reconciled = 0;
