// Package ir is the border between the compiler and the runtime: a package with every
// name resolved and every expression typed. Nothing changes it once it is compiled.
package ir

import (
	"fmt"

	"pkgflow/compiler/types"
)

// Pos is a place in the source. File is relative to the folder of the package's own
// file, with forward slashes, so that the IR is the same wherever it is compiled.
type Pos struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Ref names a declaration by the Path of the step that holds it. What a library declares
// belongs to the package, whose path is empty.
type Ref struct {
	Scope string `json:"scope,omitempty"`
	Name  string `json:"name,omitempty"`
}

// Package is a compiled package with its libraries.
type Package struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	Root    *Step  `json:"root"`
}

// Form is the keyword of a step.
type Form string

// The forms of step.
const (
	Root     Form = "package"
	Task     Form = "task"
	Dataflow Form = "dataflow"
	Group    Form = "group"
	Sequence Form = "sequence"
	Foreach  Form = "foreach"
	While    Form = "while"
	Handler  Form = "on"
)

// Step is a task, a dataflow, a container, a handler or the package itself.
type Step struct {
	Form Form `json:"form"`
	// Name is unique among a step's children and handlers. A handler's is "on error" or
	// "on change(x)", with " 2" and so on after it if it has a twin.
	Name string `json:"name"`
	// Path joins the names from the package down with "/".
	Path        string `json:"path"`
	Description string `json:"description,omitempty"`
	Pos         Pos    `json:"pos,omitzero"`

	// After includes the constraints that a sequence implies.
	After []Constraint `json:"after,omitempty"`
	// Options holds the properties that fill a spec.Options.
	Options []Property `json:"options,omitempty"`

	// Variables and Connections are local to each iteration of a loop. A variable comes
	// after those that its value reads, the parameters first.
	Variables   []*Variable `json:"variables,omitempty"`
	Connections []*Instance `json:"connections,omitempty"`
	// Logs are the package's log targets.
	Logs     []*Instance `json:"logs,omitempty"`
	Steps    []*Step     `json:"steps,omitempty"`
	Handlers []*Step     `json:"handlers,omitempty"`

	Task *Instance `json:"task,omitempty"`
	// Components are in an order in which each follows its inputs, and else as written.
	Components []*Component `json:"components,omitempty"`
	// Exports maps each output of a use of a subflow, as in "billed" or "billed.unknown", to the
	// output of Components that it stands for.
	Exports map[string]Input `json:"exports,omitempty"`
	// Loop is the list of a foreach or the condition of a while. Like the loop's Options,
	// it sees the names around the loop and not those inside. Those of its Handlers that hear
	// the steps inside also see the iteration that the event comes from.
	Loop *Expr `json:"loop,omitempty"`
	// Event is what a handler hears, and Watched the variable of a change handler.
	Event   string `json:"event,omitempty"`
	Watched Ref    `json:"watched,omitzero"`
	// NeedsIteration is set for a loop's handler that uses a name from inside the loop. It does
	// not hear the events of the loop itself, which belong to no iteration.
	NeedsIteration bool `json:"needs_iteration,omitempty"`
}

// The events that a handler can hear.
const (
	OnStart    = "start"
	OnFinish   = "finish"
	OnError    = "error"
	OnWarning  = "warning"
	OnFailure  = "failure"
	OnProgress = "progress"
	OnChange   = "change"
)

// Result is the outcome that a constraint waits for.
type Result string

// The outcomes of a constraint.
const (
	Success    Result = "success"
	Failure    Result = "failure"
	Completion Result = "completion"
)

// Constraint is an `after` line. Step is the name of a sibling. When sees the names
// around the step that the line is in.
type Constraint struct {
	Step   string `json:"step"`
	Result Result `json:"result"`
	When   *Expr  `json:"when,omitempty"`
	Pos    Pos    `json:"pos,omitzero"`
}

// Role is the keyword of a variable.
type Role string

// The roles of a variable.
const (
	Param  Role = "param"
	Var    Role = "var"
	Let    Role = "let"
	Output Role = "output"
	Item   Role = "item" // of a foreach
)

// Variable is a named value. Value is already converted to Type; it is nil for an item
// and for a parameter with no default.
type Variable struct {
	Role        Role       `json:"role"`
	Name        string     `json:"name"`
	Type        types.Type `json:"type"`
	Value       *Expr      `json:"value,omitempty"`
	Description string     `json:"description,omitempty"`
	Pos         Pos        `json:"pos,omitzero"`
}

// Walk calls visit for s and for every step and handler below it.
func (s *Step) Walk(visit func(*Step)) {
	visit(s)
	for _, child := range s.Steps {
		child.Walk(visit)
	}
	for _, handler := range s.Handlers {
		handler.Walk(visit)
	}
}
