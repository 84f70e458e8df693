COPY (SELECT *, a + b AS total FROM read_csv('digits.csv', auto_detect = false, header = true, quote = '"', escape = '"', columns = {
  id: 'BIGINT', a: 'DECIMAL(38,10)', b: 'DECIMAL(38,10)'})) TO 'expected-digits.csv';
