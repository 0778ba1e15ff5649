CREATE INDEX payments_by_customer ON payments (merchant_id, customer_id, created_at);
