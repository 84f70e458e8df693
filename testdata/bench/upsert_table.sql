-- The table before each upsert: of the file's rows, 9% differ from it and 1% are new.
\ir postgres.sql
\copy sales from 'sales.csv' (format csv, header)
DELETE FROM sales WHERE order_id % 100 = 0;
UPDATE sales SET qty = qty + 1 WHERE order_id % 10 = 0;
ALTER TABLE sales ADD PRIMARY KEY (order_id);
VACUUM ANALYZE sales;
CHECKPOINT;
