-- The target of sqlite.pkg, and of sqlite3's .import.
CREATE TABLE sales (
  order_id INTEGER NOT NULL, order_date DATE NOT NULL, customer_id INTEGER NOT NULL,
  product_code TEXT NOT NULL, qty INTEGER NOT NULL, unit_price NUMERIC(9,2) NOT NULL,
  discount NUMERIC(4,2), channel TEXT NOT NULL, note TEXT
);
