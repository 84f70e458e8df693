COPY (SELECT order_id, printf('P-%09d', hash(order_id) % 1000000000) AS parcel FROM sales ORDER BY hash(order_id)) TO 'reference.csv';
