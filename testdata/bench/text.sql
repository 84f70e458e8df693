COPY (FROM read_csv('text.csv', auto_detect = false, header = true, quote = '"', escape = '"', columns = {id: 'BIGINT', body: 'VARCHAR'})) TO 'expected-text.csv';
