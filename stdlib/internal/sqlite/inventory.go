package sqlite

import "pkgflow/runtime/dialect"

func (*database) CatalogQueries() dialect.CatalogQueries {
	return dialect.CatalogQueries{
		Tables: `select '', name, type = 'view' from pragma_table_list where schema = 'main' and type <> 'shadow' and name not glob 'sqlite_*'`,
		Keys: `
			select '', owner, id, name, id = '' from (
				select t.name owner, '' id, c.name, c.pk place from sqlite_schema t, pragma_table_info(t.name) c where t.type = 'table' and c.pk > 0
				union all
				select t.name, i.name, c.name, c.seqno from sqlite_schema t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
				where t.type = 'table' and i."unique" and i.origin <> 'pk' and not i.partial
					and not exists (select 1 from pragma_index_info(i.name) where name is null))
			order by place`,
	}
}
