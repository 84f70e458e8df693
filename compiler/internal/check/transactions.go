package check

import (
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
)

// transaction is one that a step starts.
type transaction struct {
	connection ir.Ref
	at         diag.Span
}

func joins(open []transaction, connection ir.Ref) int {
	return slices.IndexFunc(open, func(t transaction) bool { return t.connection == connection })
}

// checkTransactions checks what is below a step against the transactions that are open there.
func (c *checker) checkTransactions(s *step, open []transaction) {
	written, given := s.property("transaction"), ir.Find(s.Options, "transaction")
	switch {
	case written == nil:
	case given == nil || given.Value.Op != ir.Connect:
		open = nil
	case joins(open, given.Value.Ref) < 0:
		open = append(slices.Clip(open), transaction{given.Value.Ref, written.Span()})
	case s.property("isolation") != nil:
		c.report(diag.Errorf(transactionBroken, s.property("isolation").Span(), "this step joins a transaction whose isolation is already set").
			WithRemedy("move isolation to the step that starts it").WithNote(open[joins(open, given.Value.Ref)].at, "it starts here"))
	}
	for _, comp := range s.flow {
		if comp.body != nil && comp.body.kind != nil && comp.mayWrite() {
			c.checkCommits(comp, open)
			c.checkOwnReaders(comp, s)
			checkRecordedLoad(comp, s.flow)
			c.checkUncommittedValues(comp, len(open) > 0)
			if len(open) == 0 || comp.Outside {
				c.checkWholeLoads(comp, s.flow, len(open) > 0)
			}
		}
	}
	if s.Task != nil && len(open) > 0 {
		c.checkTaskCommits(s, open)
	}
	for _, child := range s.children {
		c.checkTransactions(child, open)
	}
	for _, handler := range s.handlers {
		c.checkTransactions(handler, nil)
	}
}

// checkTaskCommits holds a task that writes to the rules of a destination.
func (c *checker) checkTaskCommits(s *step, open []transaction) {
	nearest := open[len(open)-1]
	for _, given := range s.Task.Properties {
		p := spec.Find(c.catalog.Kind(ir.ClassTask, s.Task.Kind).Properties, given.Name)
		var broken diag.Diagnostic
		switch at := s.property(given.Name).Span(); {
		case p.Writes && joins(open, given.Value.Ref) < 0:
			broken = diag.Errorf(transactionBroken, at, "a transaction on %q cannot take back what is written to %q", nearest.connection.Name, given.Value.Ref.Name)
		case p.Name == "commit_rows" && !given.Value.Value.Null:
			broken = diag.Errorf(transactionBroken, at, "commit_rows would commit part of a transaction")
		default:
			continue
		}
		c.report(broken.WithRemedy("add `transaction = null` to the task, so that it commits on its own").WithNote(nearest.at, "the transaction starts here"))
	}
}

// mayWrite is true of a destination, and of a transform that changes a database.
func (comp *component) mayWrite() bool {
	return comp.Class == ir.ClassDestination ||
		comp.Class == ir.ClassTransform && slices.ContainsFunc(comp.body.kind.Properties, func(p spec.Property) bool { return p.Writes })
}

// checkUncommittedValues refuses to commit values, such as new keys, that a transform got from
// another transaction. After a crash that one is undone, and would give other values.
func (c *checker) checkUncommittedValues(destination *component, inTransaction bool) {
	connection, ok := destination.writes()
	if !ok || !destination.commitsAsItGoes() {
		return
	}
	upstream := slices.Clone(destination.reads)
	for i := 0; i < len(upstream); i++ {
		other := upstream[i]
		for _, next := range other.reads {
			if !slices.Contains(upstream, next) {
				upstream = append(upstream, next)
			}
		}
		if other.Class != ir.ClassTransform || len(other.Columns) == 0 {
			continue
		}
		if theirs, writes := other.writes(); writes && (theirs != connection || inTransaction && other.Outside != destination.Outside) {
			c.report(diag.Errorf(transactionBroken, destination.body.spanOf("commit_rows"),
				"commit_rows would commit values that %q has not committed yet, and a resumed run may get others", other.Name).
				WithRemedy("remove commit_rows, or write both in one transaction on one connection").WithNote(other.stmt.Name.Span, "the values come from here"))
		}
	}
}

func (comp *component) commitsAsItGoes() bool {
	given := ir.Find(comp.Properties, "commit_rows")
	return given != nil && !given.Value.Value.Null
}

// writes returns the connection that a destination writes to, if it has one.
func (comp *component) writes() (connection ir.Ref, ok bool) {
	for _, p := range comp.body.kind.Properties {
		if given := ir.Find(comp.Properties, p.Name); p.Writes && given != nil {
			return given.Value.Ref, given.Value.Op == ir.Connect
		}
	}
	return connection, false
}

// checkWholeLoads reports the destinations that this one's commit_rows would commit in parts.
func (c *checker) checkWholeLoads(destination *component, flow []*component, inTransaction bool) {
	connection, ok := destination.writes()
	if !ok || !destination.commitsAsItGoes() {
		return
	}
	for _, other := range flow {
		if other == destination || other.body == nil || other.body.whole == "" || inTransaction && !other.Outside {
			continue
		}
		if shared, _ := other.writes(); shared == connection {
			c.report(diag.Errorf(transactionBroken, destination.body.spanOf("commit_rows"),
				"destinations on %q commit together, so commit_rows would commit %q half loaded", connection.Name, other.Name).
				WithRemedy("remove commit_rows, or load the two in separate dataflows").
				WithNote(other.body.spanOf(other.body.whole), "this must commit all or nothing"))
		}
	}
}

func (c *checker) checkCommits(destination *component, open []transaction) {
	b := destination.body
	commits := destination.commitsAsItGoes()
	if commits && !destination.random.IsZero() {
		c.report(diag.Errorf(randomBeforeCommit, destination.random, "this value is random, so a resumed run could not verify the rows that %q has committed", destination.Name).
			WithRemedy("compute it from the row, as a hash is, or remove commit_rows").WithNote(b.spanOf("commit_rows"), "it commits as it goes"))
	}
	if source := destination.unordered; commits && source != nil {
		c.report(diag.Warningf(doubtfulProperty, b.spanOf("commit_rows"), "%q gives its rows in no fixed order, so a resumed run may not find those that %q has committed", source.Name, destination.Name).
			WithRemedy("read them with a query that has `order by` on a unique key").WithNote(source.stmt.Name.Span, "the rows are read here"))
	}
	if len(open) == 0 || destination.Outside {
		return
	}
	nearest := open[len(open)-1]
	for _, p := range b.kind.Properties {
		writes := ir.Find(destination.Properties, p.Name)
		if p.Writes && writes != nil && joins(open, writes.Value.Ref) < 0 {
			c.report(diag.Errorf(transactionBroken, b.spanOf(p.Name), "a transaction on %q cannot take back what is written to %q", nearest.connection.Name, writes.Value.Ref.Name).
				WithRemedy("add `transaction = null` to the destination, so that it commits on its own").WithNote(nearest.at, "the transaction starts here"))
			return
		}
	}
	if commits {
		c.report(diag.Errorf(transactionBroken, b.spanOf("commit_rows"), "commit_rows would commit part of a transaction").
			WithRemedy("remove it, or keep the destination outside with `transaction = null`").WithNote(nearest.at, "the transaction starts here"))
	}
}
