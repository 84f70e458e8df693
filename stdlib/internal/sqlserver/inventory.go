package sqlserver

import "pkgflow/runtime/dialect"

func (*database) CatalogQueries() dialect.CatalogQueries {
	return dialect.CatalogQueries{
		ExactCase: `select cast(1 as bit) where 'a' <> 'A'`,
		Search:    `select name from sys.schemas where name in (schema_name(), 'dbo') order by case when name = schema_name() then 0 else 1 end`,
		Tables: `
			select schema_name(schema_id), name, cast(case when type = 'V' then 1 else 0 end as bit)
			from sys.objects where type in ('U', 'V') and is_ms_shipped = 0`,
		Keys: `
			select schema_name(o.schema_id), o.name, i.name, c.name, i.is_primary_key
			from sys.objects o join sys.indexes i on i.object_id = o.object_id
			join sys.index_columns k on k.object_id = i.object_id and k.index_id = i.index_id
			join sys.columns c on c.object_id = k.object_id and c.column_id = k.column_id
			where o.type in ('U', 'V') and o.is_ms_shipped = 0 and i.is_unique = 1 and i.has_filter = 0 and i.is_disabled = 0 and k.key_ordinal > 0
			order by k.key_ordinal`,
	}
}
