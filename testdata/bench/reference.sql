SET disabled_optimizers = 'join_order,build_side_probe_side';
COPY (
  SELECT sales.*, parcel FROM sales
  JOIN read_csv('reference.csv', auto_detect = false, header = true, quote = '"', escape = '"', columns = {order_id: 'BIGINT', parcel: 'VARCHAR'}) USING (order_id)
) TO 'expected-reference.csv';
