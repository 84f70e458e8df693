-- A tenth of the sales, with about 700 bytes of text each.
COPY (
  SELECT order_id AS id, repeat(['Grüße aus Köln; ', 'Привет из Казани. ', '東京からこんにちは。', 'Γειά σου, κόσμε! 🙂 '][1 + customer_id % 4], 15 + qty) AS body
  FROM sales WHERE order_id % 10 = 0
) TO 'text.csv';
