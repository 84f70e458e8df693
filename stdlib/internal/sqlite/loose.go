package sqlite

import (
	"strings"

	"pkgflow/compiler/types"
)

// Irregular relies on numbers sorting before texts, and those before blobs, so that an index serves it.
func (d *database) Irregular(column string, kind types.Kind) string {
	switch kind {
	case types.Int:
		return column + " >= ''"
	case types.String:
		return column + " < ''"
	case types.Bytes:
		return column + " < x''"
	case types.Date:
		return column + " not glob '" + strings.ReplaceAll("9999-99-99", "9", "[0-9]") + "'"
	case types.UUID:
		return column + " not glob '" + strings.ReplaceAll("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", "x", "[0-9a-f]") + "'"
	default:
		return column + " is not null"
	}
}

// Selective keeps a query's own bound on the key from making every range a scan up to that.
func (d *database) Selective(condition string) string { return "unlikely(" + condition + ")" }
