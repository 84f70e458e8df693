COPY (FROM read_csv('quoted.csv', auto_detect = false, header = true, quote = '"', escape = '"', columns = getvariable('sale'))) TO 'expected-quoted.csv';
