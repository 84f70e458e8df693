COPY (FROM read_csv('bad.csv', auto_detect = false, header = true, quote = '"', escape = '"', store_rejects = true, columns = getvariable('sale'))) TO 'expected-bad.csv';
COPY (SELECT line, column_name, error_type, error_message, csv_line FROM reject_errors) TO 'expected-bad-rejects.csv';
