package ir

import "pkgflow/compiler/types"

// TestFolder is the parameter that a test adds to each package that it changes. It has no
// value: whoever runs the test gives it the test's temporary folder.
const TestFolder = "test_folder"

// Test is a compiled test. It names things by their whole path, which for a child package goes
// on from the calling task's, and for a component, a connection or a variable from its step's.
type Test struct {
	Name string
	// File is the package under test.
	File string
	// Packages holds that package under "", and each child that the test changes under the path
	// of the task that calls it.
	Packages map[string]*Package
	// Before holds the test's own steps. After holds the dataflows that expectations read, and
	// the variables that have the expected values. Both share the package's declarations.
	Before, After *Package
	Treatments    map[string]Treatment
	Expectations  []Expectation
}

// Treatment is what a test has said of a task, a component or a connection.
type Treatment uint8

// The treatments.
const (
	Untreated Treatment = iota
	// Replaced is already in Packages as the test wrote it.
	Replaced
	// Amended is there too, but still has properties of the original, which may lead to production.
	Amended
	// Idle is as the package has it, and is to do nothing.
	Idle
	Kept
)

// Claim is the sort of an expectation.
type Claim string

// The claims. All but the last two are written as the kind of an expect line.
const (
	ClaimSucceeded Claim = "succeeded"
	ClaimFailed    Claim = "failed"
	ClaimSkipped   Claim = "skipped"
	ClaimRan       Claim = "ran"
	ClaimError     Claim = "error"
	ClaimWarning   Claim = "warning"
	ClaimRows      Claim = "rows"
	// ClaimRead is ClaimRows for a source in After, which nothing reads yet.
	ClaimRead  Claim = "read"
	ClaimValue Claim = "value"
)

// Expectation is an expect line.
type Expectation struct {
	Claim Claim
	// Label is the name as it is written, and Place the line's file:line:column.
	Label, Place string
	Path         string
	// Expected is the variable of After that holds the value or the rows, if any are given.
	Expected string
	// Columns are those that are compared, in the order of the expected rows' fields.
	Columns   []types.Column
	Unordered bool
	// Count is how many rows, outcomes or events there must be, if that is given.
	Count *int64
	// Code is an event's, and Message a part of its message.
	Code, Message string
}

// JoinPath puts a path below another. Either may be empty.
func JoinPath(above, below string) string {
	if above == "" || below == "" {
		return above + below
	}
	return above + "/" + below
}
