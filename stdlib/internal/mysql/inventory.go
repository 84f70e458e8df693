package mysql

import "pkgflow/runtime/dialect"

func (*database) CatalogQueries() dialect.CatalogQueries {
	return dialect.CatalogQueries{
		ExactCase: `select 1 from dual where @@lower_case_table_names = 0`,
		Tables:    `select '', table_name, table_type = 'VIEW' from information_schema.tables where table_schema = database()`,
		Keys: `
			select '', table_name, index_name, column_name, index_name = 'PRIMARY' from information_schema.statistics
			where table_schema = database() and non_unique = 0 and (table_name, index_name) not in
				(select table_name, index_name from information_schema.statistics where table_schema = database() and column_name is null)
			order by seq_in_index`,
	}
}
