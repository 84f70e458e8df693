package journal

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
)

// Variable keeps every value that it has had. So a step reads all variables as they were at
// one moment, and a step that is to run again takes its assignments back.
type Variable struct {
	owner    *Node
	name     string
	declared bool
	initial  types.Typed
	history  []change
}

type change struct {
	order int64
	value types.Typed
	by    *Node // nil for a handler
}

// Moment is a point in the order of a run's assignments.
type Moment int64

// Moment returns the present one.
func (j *Journal) Moment() Moment {
	j.lock.RLock()
	defer j.lock.RUnlock()
	return Moment(j.order)
}

func (n *Node) variable(name string) *Variable {
	v := n.variables[name]
	if v == nil {
		v = &Variable{owner: n, name: name}
		if n.variables == nil {
			n.variables = map[string]*Variable{}
		}
		n.variables[name] = v
	}
	return v
}

// Declare gives a variable its first value. What the run has already assigned to it stays.
func (n *Node) Declare(name string, initial types.Typed) error {
	n.journal.lock.Lock()
	defer n.journal.lock.Unlock()
	v := n.variable(name)
	v.declared, v.initial = true, initial
	for i, c := range v.history {
		if c.value.Type.Equal(initial.Type) {
			continue
		}
		value, err := convert.Value(c.value.Value, c.value.Type, initial.Type)
		if err != nil {
			return fmt.Errorf("%s was a %s when the run stopped, and is now a %s: %w; change it back, or use --restart",
				name, c.value.Type, initial.Type, err)
		}
		v.history[i].value = types.Typed{Type: initial.Type, Value: value}
	}
	return nil
}

// Variable returns one that has been declared, or nil.
func (n *Node) Variable(name string) *Variable {
	n.journal.lock.RLock()
	defer n.journal.lock.RUnlock()
	if v := n.variables[name]; v != nil && v.declared {
		return v
	}
	return nil
}

// At returns the value at a moment.
func (v *Variable) At(moment Moment) types.Typed {
	v.owner.journal.lock.RLock()
	defer v.owner.journal.lock.RUnlock()
	return v.at(int64(moment))
}

func (v *Variable) at(order int64) types.Typed {
	if end := v.after(order); end > 0 {
		return v.history[end-1].value
	}
	return v.initial
}

// after returns the place of the first change later than order.
func (v *Variable) after(order int64) int {
	i, _ := slices.BinarySearchFunc(v.history, order+1, func(c change, order int64) int { return cmp.Compare(c.order, order) })
	return i
}

func (v *Variable) add(c change) {
	// The submitter and a worker tell each other of some changes more than once.
	if end := v.after(c.order); c.by != nil || end == 0 || v.history[end-1].order != c.order || !reflect.DeepEqual(v.history[end-1].value, c.value) {
		v.history = slices.Insert(v.history, end, c)
	}
}

// Set is an assignment that has not taken effect yet.
type Set struct {
	Variable *Variable
	Value    types.Value
}

// Assignment returns the stored form.
func (s Set) Assignment() Assignment {
	v := s.Variable
	return Assignment{Scope: v.owner.key, Name: v.name, Value: Value{Type: v.initial.Type, Value: s.Value}}
}

// Assignments returns the stored form of each.
func Assignments(sets []Set) (assigned []Assignment) {
	for _, s := range sets {
		assigned = append(assigned, s.Assignment())
	}
	return assigned
}

// Sets turns stored assignments back into what Apply takes.
func (j *Journal) Sets(assigned []Assignment) []Set {
	j.lock.Lock()
	defer j.lock.Unlock()
	var sets []Set
	for _, a := range assigned {
		sets = append(sets, Set{j.find(a.Scope).variable(a.Name), a.Value.Value})
	}
	return sets
}

// Apply makes a step's assignments and edits its record, as one change. It returns the
// variables whose values changed.
func (n *Node) Apply(sets []Set, edit func(*Record)) (changed []*Variable) {
	j := n.journal
	j.lock.Lock()
	defer j.lock.Unlock()
	j.order++
	order := j.order
	if old := n.record.Assigned; len(old) > 0 && !n.passing {
		// A step that runs again keeps its place, or it would undo the steps after it.
		order = old[0].Order
		n.takeBackAssignments()
	}
	for _, s := range sets {
		v, a := s.Variable, s.Assignment()
		before := v.at(j.order)
		a.Order = order
		switch {
		case !n.passing:
			v.add(change{order, types.Typed(a.Value), n})
			n.record.Assigned = append(n.record.Assigned, a)
		default:
			v.add(change{order, types.Typed(a.Value), nil})
			j.rememberHandled(v, a)
		}
		if !reflect.DeepEqual(before.Value, v.at(j.order).Value) {
			changed = append(changed, v)
		}
	}
	edit(&n.record)
	n.touch()
	return changed
}

func (j *Journal) rememberHandled(v *Variable, a Assignment) {
	if v.owner.passing {
		return
	}
	same := func(old Assignment) bool { return old.Scope == a.Scope && old.Name == a.Name }
	j.top.record.Handled = append(slices.DeleteFunc(slices.Clone(j.top.record.Handled), same), a)
	j.top.touch()
}

func (n *Node) restoreAssignments(assigned []Assignment, by *Node) {
	j := n.journal
	for _, a := range assigned {
		j.order = max(j.order, a.Order)
		if !a.Value.Secret() && (by == nil || !by.record.Suspended) {
			j.find(a.Scope).variable(a.Name).add(change{a.Order, types.Typed(a.Value), by})
		}
	}
}

func (n *Node) undoAssignments() {
	for _, a := range n.record.Assigned {
		v := n.journal.find(a.Scope).variable(a.Name)
		start, end := v.after(a.Order-1), v.after(a.Order)
		kept := slices.DeleteFunc(v.history[start:end], func(c change) bool { return c.by == n })
		v.history = slices.Delete(v.history, start+len(kept), end)
	}
}

func (n *Node) takeBackAssignments() {
	n.undoAssignments()
	n.record.Assigned, n.record.Suspended = nil, false
}

// RollBack takes back the assignments of the steps below n, whose transaction has failed.
// Where a commit may turn out to have landed, they are only suspended.
func (n *Node) RollBack() {
	n.journal.lock.Lock()
	defer n.journal.lock.Unlock()
	n.rollBack()
}

func (n *Node) rollBack() {
	if n.record.mayHaveCommitted() {
		n.suspendBelow()
		return
	}
	for _, c := range n.children {
		c.takeBackAssignments()
		c.touch()
		c.rollBack()
	}
}

func (n *Node) suspendBelow() {
	n.walk(func(d *Node) {
		if d != n && len(d.record.Assigned) > 0 {
			d.undoAssignments()
			d.record.Suspended = true
			d.touch()
		}
	})
}

// Reinstate makes the suspended assignments below n again, in their order.
func (n *Node) Reinstate() {
	j := n.journal
	j.lock.Lock()
	defer j.lock.Unlock()
	nodes := n.suspended()
	slices.SortFunc(nodes, func(a, b *Node) int { return cmp.Compare(a.record.Assigned[0].Order, b.record.Assigned[0].Order) })
	for _, d := range nodes {
		j.order++
		r := &d.record
		r.Assigned, r.Suspended = slices.Clone(r.Assigned), false
		for i := range r.Assigned {
			r.Assigned[i].Order = j.order
		}
		d.restoreAssignments(r.Assigned, d)
		d.touch()
	}
}

// suspended leaves out a transaction further in that failed, and whose failure was tolerated.
func (n *Node) suspended() (nodes []*Node) {
	for _, c := range n.children {
		if c.record.Suspended && len(c.record.Assigned) > 0 {
			nodes = append(nodes, c)
		}
		if !c.record.Unit {
			nodes = append(nodes, c.suspended()...)
		}
	}
	return nodes
}

// encloses reports whether the scope of an assignment made below n is n or lies within it.
// It is an ancestor of the step that assigned, as n is, so its length tells.
func (n *Node) encloses(scope string) bool { return len(scope) >= len(n.key) }
