// Package journal is what a run has done so far: a tree with a node for each step,
// iteration and called package, which holds its checkpoint and its variables.
package journal

import (
	"encoding/json"
	"time"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/publish"
)

// Record is the checkpoint of one node. Its JSON is a stored format, versioned with the
// state store. A record is copied shallowly, so its maps and slices are replaced, not changed.
type Record struct {
	// Hash is of the step's IR as it ran; After names the siblings that it waits for.
	Hash  string   `json:"hash,omitempty"`
	After []string `json:"after,omitempty"`
	// File is set at the root of a called package.
	File string `json:"file,omitempty"`

	// Attempt only rises, and is the epoch of the step's progress rows. Generation tells apart
	// the times that a step is meant to write its rows anew.
	Attempt    int       `json:"attempt,omitempty"`
	Generation int       `json:"generation,omitempty"`
	Now        time.Time `json:"now,omitzero"`

	// Result is empty until the step has ended.
	Result event.Result `json:"result,omitempty"`
	// Counted is set for a failure that its container counted, and Fatal if that failed the
	// container. Until one is Fatal, the counted ones are tolerated.
	Counted bool `json:"counted,omitempty"`
	Fatal   bool `json:"fatal,omitempty"`
	// AlwaysRun is the property; Rerun is set once a finished step has been entered again.
	AlwaysRun bool `json:"always_run,omitempty"`
	Rerun     bool `json:"rerun,omitempty"`
	// Unit is set while a transaction that the step began has not committed. Kept is set once
	// a finished one has been entered again, for the few steps in it that run again.
	Unit bool `json:"unit,omitempty"`
	Kept bool `json:"kept,omitempty"`
	// Spans is set if a step inside this transaction also worked in one further out.
	Spans Span `json:"spans,omitzero"`
	// Started is set for an iteration whose `while` condition held.
	Started bool `json:"started,omitempty"`

	Effects
	// Suspended is set while Assigned is not in effect, because the step's transaction failed.
	Suspended bool `json:"suspended,omitempty"`
	// Handled holds, at the root and at a node that was lent, the last value that a handler gave each variable.
	Handled []Assignment `json:"handled,omitempty"`
	// Initial holds the first values of variables, and under "" a loop's list.
	Initial map[string]Initial `json:"initial,omitempty"`
	// Verdicts holds the `when` conditions that were evaluated as this step ended.
	Verdicts map[string]bool `json:"verdicts,omitempty"`

	Files []publish.File `json:"files,omitempty"`
	Seal  *Seal          `json:"seal,omitempty"`
	// Ledgers names the databases in which the step has a progress row.
	Ledgers []Ledger `json:"ledgers,omitempty"`
	// Progress is a copy of what each destination has committed. The target database is the
	// judge, so the copy counts only if Unledgered says that it has no row to ask.
	Progress   map[string][]byte `json:"progress,omitempty"`
	Unledgered bool              `json:"unledgered,omitempty"`
	// Committed says how far a dataflow may have come with its commits.
	Committed Extent `json:"committed,omitempty"`
	// Pinned holds, by component, what decided the rows that it gave to those commits.
	Pinned map[string][]byte `json:"pinned,omitempty"`
	// InDoubt is set during a commit that no progress row records.
	InDoubt bool `json:"in_doubt,omitempty"`
}

// Extent is empty until a dataflow is about to make its first commit.
type Extent string

// The extents of a dataflow's commits.
const (
	Partly Extent = "partly"
	Wholly Extent = "wholly"
)

// Span names one attempt of a transaction, by the key of its node.
type Span struct {
	Step    string `json:"step"`
	Attempt int    `json:"attempt"`
}

// Effects is what a step leaves behind for the others.
type Effects struct {
	// Parts holds its counts and outputs, by the name of an ir.Outcome.
	Parts    map[string]Value `json:"parts,omitempty"`
	Assigned []Assignment     `json:"assigned,omitempty"`
}

// Seal says that a step's work is done, and that only its commits and renames are left.
type Seal struct {
	Effects
	Attempt int `json:"attempt"`
	// Commits are those that the step must make; Committed is set once it has made them all.
	Commits   []Ledger `json:"commits,omitempty"`
	Committed bool     `json:"committed,omitempty"`
	// Progress becomes that of the dataflows in a transaction, by their keys, once it has committed.
	Progress map[string]map[string][]byte `json:"progress,omitempty"`
}

// Ledger names a connection by its declaration, and the database that it led to.
type Ledger struct {
	Scope    string `json:"scope,omitempty"`
	Name     string `json:"name"`
	Identity string `json:"identity"`
	// Step is the row's key: the node's, and its generation.
	Step string `json:"step"`
}

// Assignment is a change to the variable Name of the node whose key is Scope. Of several,
// the one with the highest Order holds.
type Assignment struct {
	Scope string `json:"scope,omitempty"`
	Name  string `json:"name"`
	Order int64  `json:"order"`
	Value Value  `json:"value"`
}

// Initial is a value, and a hash of what it was computed from.
type Initial struct {
	Origin string `json:"origin"`
	Value  Value  `json:"value"`
}

// Value is a typed value. A secret one is stored without its content.
type Value types.Typed

// Secret reports whether any part of the value is a secret.
func (v Value) Secret() bool { return HoldsSecret(v.Type) }

// HoldsSecret reports whether any part of a type is secret.
func HoldsSecret(t types.Type) bool {
	for _, field := range t.Fields {
		if HoldsSecret(field.Type) {
			return true
		}
	}
	return t.Secret || t.Elem != nil && HoldsSecret(*t.Elem)
}

type storedValue struct {
	Type  types.Type      `json:"type"`
	Value json.RawMessage `json:"value,omitempty"`
}

// MarshalJSON leaves out a secret.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.Secret() {
		return json.Marshal(storedValue{Type: v.Type})
	}
	return json.Marshal(storedValue{v.Type, convert.EncodeJSON(v.Value, v.Type)})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (v *Value) UnmarshalJSON(data []byte) error {
	var stored storedValue
	err := json.Unmarshal(data, &stored)
	if v.Type = stored.Type; err == nil && !v.Secret() {
		v.Value, err = convert.DecodeJSON(stored.Value, stored.Type)
	}
	return err
}
