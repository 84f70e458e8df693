// Package mysql is the connection kind for MySQL and MariaDB.
package mysql

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension { return nil }
