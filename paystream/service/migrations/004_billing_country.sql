ALTER TABLE payments ADD COLUMN billing_country TEXT;
