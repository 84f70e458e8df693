package compiler

import "pkgflow/compiler/internal/password"

// PasswordsInSQL returns the start and the end, in bytes, of whatever a Snapshot would mask in
// an SQL text. They may overlap.
func PasswordsInSQL(sql string) [][2]int { return password.In(sql, true) }
