CREATE MACRO digits(i) AS printf('%d%014d.%010d', 10000000000000 + hash(i) % 30000000000000, hash(i + 1) % 100000000000000, hash(i + 2) % 10000000000);
COPY (SELECT order_id AS id, digits(order_id) AS a, digits(-order_id) AS b FROM sales WHERE order_id % 20 = 0) TO 'digits.csv';
