// Package stdlib is every built-in kind and function.
package stdlib

import (
	"slices"

	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/bulktasks"
	"pkgflow/stdlib/internal/cache"
	"pkgflow/stdlib/internal/delimited"
	"pkgflow/stdlib/internal/dimension"
	"pkgflow/stdlib/internal/excel"
	"pkgflow/stdlib/internal/filetasks"
	"pkgflow/stdlib/internal/fixedwidth"
	"pkgflow/stdlib/internal/functions"
	"pkgflow/stdlib/internal/fuzzy"
	"pkgflow/stdlib/internal/grouping"
	"pkgflow/stdlib/internal/jsonfile"
	"pkgflow/stdlib/internal/logs"
	"pkgflow/stdlib/internal/mail"
	"pkgflow/stdlib/internal/matching"
	"pkgflow/stdlib/internal/mysql"
	"pkgflow/stdlib/internal/parquet"
	"pkgflow/stdlib/internal/postgres"
	"pkgflow/stdlib/internal/process"
	"pkgflow/stdlib/internal/rowkinds"
	"pkgflow/stdlib/internal/rowsql"
	"pkgflow/stdlib/internal/sorting"
	"pkgflow/stdlib/internal/sqlite"
	"pkgflow/stdlib/internal/sqlkinds"
	"pkgflow/stdlib/internal/sqlserver"
	"pkgflow/stdlib/internal/tasks"
	"pkgflow/stdlib/internal/todo"
	"pkgflow/stdlib/internal/transfer"
	"pkgflow/stdlib/internal/transforms"
	"pkgflow/stdlib/internal/watermark"
	"pkgflow/stdlib/internal/web"
	"pkgflow/stdlib/internal/xmlfile"
)

// Extensions returns them, for plugin.NewRegistry.
func Extensions() []plugin.Extension {
	return slices.Concat(
		transforms.Extensions(),
		matching.Extensions(),
		cache.Extensions(),
		tasks.Extensions(),
		filetasks.Extensions(),
		logs.Extensions(),
		delimited.Extensions(),
		functions.Extensions(),
		sqlite.Extensions(),
		postgres.Extensions(),
		mysql.Extensions(),
		sqlserver.Extensions(),
		sqlkinds.Extensions(),
		bulktasks.Extensions(),
		rowsql.Extensions(),
		dimension.Extensions(),
		watermark.Extensions(),
		sorting.Extensions(),
		grouping.Extensions(),
		rowkinds.Extensions(),
		fuzzy.Extensions(),
		fixedwidth.Extensions(),
		excel.Extensions(),
		parquet.Extensions(),
		jsonfile.Extensions(),
		xmlfile.Extensions(),
		process.Extensions(),
		web.Extensions(),
		mail.Extensions(),
		transfer.Extensions(),
		todo.Extensions(),
	)
}
