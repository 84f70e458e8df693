package lint

import "pkgflow/lang/diag"

var lints, mistakes diag.Catalog

// Codes returns the codes of the lints, and of the mistakes in what steers them.
func Codes() []diag.Code { return append(lints.All(), mistakes.All()...) }

var (
	builtSQL           = lints.Declare("built-sql", "SQL is built by joining strings, so a quote in a value breaks it or changes its meaning.")
	databaseCould      = lints.Declare("database-could-do", "Rows are fetched only to be sorted or grouped, which their database does with its indexes.")
	floatMoney         = lints.Declare("float-money", "Money is held in a float, which cannot hold 0.10 exactly, so sums drift.")
	fullyLogged        = lints.Declare("fully-logged", "An option defeats minimal logging, so the load is slower and fills the transaction log.")
	narrowing          = lints.Declare("narrowing-conversion", "A conversion's target is too small for values of its source, so such a value will fail the run.")
	needlessConversion = lints.Declare("needless-conversion", "A conversion changes nothing, which misleads the reader about the value's type.")
	neverRuns          = lints.Declare("never-runs", "A step can never run, so its work is left undone without an error.")
	packageTransaction = lints.Declare("package-transaction", "One transaction spans the whole package, so it holds locks to the end and a resumed run starts over.")
	parallelWriters    = lints.Declare("parallel-writers", "Steps that may run at once write one variable, file or table, so the result depends on timing.")
	plainPassword      = lints.Declare("plain-password", "A password is written in the text, where all who can read the repository or its history see it.")
	rowByRow           = lints.Declare("row-by-row", "SQL runs once for each row, where a table destination would do the same to all of them at once.")
	selectStar         = lints.Declare("select-star", "SELECT * fetches columns that are not needed, and changes its meaning when the table changes.")
	unusedColumn       = lints.Declare("unused-column", "A column is read or computed for every row, and nothing uses it.")
	unusedConnection   = lints.Declare("unused-connection", "Nothing uses a connection, so a step may be using the wrong one.")
	unusedParameter    = lints.Declare("unused-parameter", "Nothing reads a parameter, so setting it has no effect.")
	unusedVariable     = lints.Declare("unused-variable", "Nothing reads a variable, so it is left over, or another is read in its place.")
	unusedIgnore       = lints.Declare("unused-ignore", "A pkgc:ignore comment silences nothing, and would hide the next real finding.")

	badIgnore      = mistakes.Declare("bad-ignore", "A pkgc:ignore comment is malformed, gives no reason, or names no lint.")
	badProjectFile = mistakes.Declare("bad-project-file", "The project file, pkgflow.toml, cannot be read or has a mistake.")
)
