package spec

import "pkgflow/compiler/scan"

// ScanChecker is a Checker that knows the tables of the connections that have scans. It knows none
// when a package is compiled to be run.
type ScanChecker interface {
	Checker
	// Scan returns a connection's tables, or nil.
	Scan(Connection) *scan.Database
	// Mismatchf reports a property that the scan contradicts.
	Mismatchf(property, remedy, format string, args ...any)
	// LacksTable reports that the table which a property names is not in the scan, unless some
	// step of the package says that it MakesTable.
	LacksTable(connection Connection, property, table string)
	MakesTable(connection Connection, table string)
}
