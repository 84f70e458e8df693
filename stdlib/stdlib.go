// Package stdlib is every built-in kind and function.
package stdlib

import (
	"slices"

	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/bulktasks"
	"pkgflow/stdlib/internal/cache"
	"pkgflow/stdlib/internal/delimited"
	"pkgflow/stdlib/internal/dimension"
	"pkgflow/stdlib/internal/filetasks"
	"pkgflow/stdlib/internal/functions"
	"pkgflow/stdlib/internal/logs"
	"pkgflow/stdlib/internal/mail"
	"pkgflow/stdlib/internal/matching"
	"pkgflow/stdlib/internal/mysql"
	"pkgflow/stdlib/internal/postgres"
	"pkgflow/stdlib/internal/rowsql"
	"pkgflow/stdlib/internal/sqlite"
	"pkgflow/stdlib/internal/sqlkinds"
	"pkgflow/stdlib/internal/sqlserver"
	"pkgflow/stdlib/internal/tasks"
	"pkgflow/stdlib/internal/transfer"
	"pkgflow/stdlib/internal/transforms"
	"pkgflow/stdlib/internal/watermark"
	"pkgflow/stdlib/internal/web"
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
		web.Extensions(),
		mail.Extensions(),
		transfer.Extensions(),
	)
}
