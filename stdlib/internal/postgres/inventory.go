package postgres

import "pkgflow/runtime/dialect"

func (*database) CatalogQueries() dialect.CatalogQueries {
	return dialect.CatalogQueries{
		ExactCase: `select true`,
		Search:    `select name::text from unnest(current_schemas(false)) with ordinality s (name, place) order by place`,
		Tables: `
			select n.nspname::text, c.relname::text, c.relkind in ('v', 'm')
			from pg_class c join pg_namespace n on n.oid = c.relnamespace
			where c.relkind in ('r', 'p', 'v', 'm', 'f') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
				and has_schema_privilege(n.oid, 'usage')`,
		Keys: `
			select n.nspname::text, c.relname::text, i.indexrelid::text, a.attname::text, i.indisprimary
			from pg_index i join pg_class c on c.oid = i.indrelid join pg_namespace n on n.oid = c.relnamespace
			cross join unnest(i.indkey::int2[]) with ordinality k (number, place)
			join pg_attribute a on a.attrelid = c.oid and a.attnum = k.number
			where i.indisunique and i.indisvalid and i.indpred is null and i.indexprs is null and k.place <= i.indnkeyatts and n.nspname !~ '^pg_'
			order by k.place`,
	}
}
