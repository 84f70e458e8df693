-- 1,000 files of up to 100 sales, in the folder small.csv, and the statements that copy them.
CREATE TABLE first AS FROM sales LIMIT 100000;
COPY (SELECT printf('COPY (FROM first WHERE order_id %% 1000 = %d) TO ''small.csv/%d.csv'';', i, i) FROM range(1000) t(i))
TO 'small_cut.sql' (HEADER false, QUOTE '');
.read small_cut.sql
COPY (
  SELECT printf('COPY (FROM read_csv(''small.csv/%d.csv'', auto_detect = false, header = true, quote = ''"'', escape = ''"'', '
    || 'columns = getvariable(''sale''))) TO ''expected-small.csv/%d.csv'';', i, i)
  FROM range(1000) t(i)
) TO 'small_each.sql' (HEADER false, QUOTE '');
