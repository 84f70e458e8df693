-- What upsert.pkg is measured against. It trusts that no key repeats.
BEGIN;
CREATE TEMPORARY TABLE stage (LIKE sales);
\copy stage from 'sales.csv' (format csv, header)
ANALYZE stage (order_id);
UPDATE sales t SET order_date = s.order_date, customer_id = s.customer_id, product_code = s.product_code,
  qty = s.qty, unit_price = s.unit_price, discount = s.discount, channel = s.channel, note = s.note
FROM stage s
WHERE t.order_id = s.order_id
  AND (t.order_date, t.customer_id, t.product_code, t.qty, t.unit_price, t.discount, t.channel, t.note)
  IS DISTINCT FROM (s.order_date, s.customer_id, s.product_code, s.qty, s.unit_price, s.discount, s.channel, s.note);
INSERT INTO sales SELECT * FROM stage s WHERE NOT EXISTS (SELECT 1 FROM sales t WHERE t.order_id = s.order_id);
COMMIT;
