COPY (SELECT * REPLACE (if(order_id % 10 = 0, 'many', qty::VARCHAR) AS qty) FROM sales) TO 'bad.csv';
