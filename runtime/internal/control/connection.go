package control

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/internal/turns"
	"pkgflow/runtime/plugin"
)

const codeSessionLost = "session-lost"

// connection is a declared connection, once its container has started.
type connection struct {
	plugin.Connection
	name, kind string
	scope      *frame
	// database is nil for a connection of another sort.
	database dialect.Database
	// retained is the one session of `retain = true`. Only the holder of its turn touches it.
	retained dialect.Session
	// renewable is set from a retry of scope until the next loan. Like a resumed run, that
	// retry repeats the always_run steps which prepare a session.
	renewable atomic.Bool
}

func (f *frame) openConnections() error { return f.openEach(f.step.Connections) }

func (f *frame) openEach(connections []*ir.Instance) error {
	if len(connections) == 0 {
		return nil
	}
	if f.connections == nil {
		f.connections = map[string]*connection{}
	}
	a := f.newAttempt(f.runner.interrupt)
	for _, instance := range connections {
		a.concealPasswords(instance)
		opened, err := f.runner.Registry.OpenConnection(a, instance)
		if err != nil {
			return errorAt(instance.Pos, "connection %s: %w", instance.Name, err)
		}
		c := &connection{Connection: opened, name: instance.Name, kind: instance.Kind, scope: f}
		c.database, _ = opened.(dialect.Database)
		f.connections[c.name] = c
	}
	return nil
}

func (f *frame) connection(ref ir.Ref) (*connection, error) {
	if scope := f.scope(ref.Scope); scope != nil && scope.connections[ref.Name] != nil {
		return scope.connections[ref.Name], nil
	} else if scope != nil && scope.lacking[ref.Name] != nil {
		return nil, scope.lacking[ref.Name]
	}
	return nil, fmt.Errorf("the connection %s is not open here, because the step that declares it did not get that far", ref.Name)
}

func (f *frame) database(ref ir.Ref) (*connection, error) {
	c, err := f.connection(ref)
	if err == nil && c.database == nil {
		return nil, fmt.Errorf("the connection %s is not a database", ref.Name)
	}
	return c, err
}

func (c *connection) close() error {
	var err error
	if c.retained != nil {
		err = c.retained.Close()
	}
	return errors.Join(err, c.Close())
}

// needs are the turns that it takes to use the connection outside any transaction of ours.
func (c *connection) needs(writes bool) (needs []turns.Need) {
	if c.database.Options().Retain {
		needs = append(needs, turns.Need{Key: fmt.Sprintf("retained %p", c), What: "the one session of " + c.name})
	}
	if c.database.SingleWriter() {
		needs = append(needs, turns.Need{Key: "file " + c.database.Identity(), Shared: !writes, What: "the database of " + c.name})
	}
	return needs
}

// borrow returns a session, and the function that gives it back.
func (c *connection) borrow(ctx context.Context) (dialect.Session, func() error, error) {
	if renewable := c.renewable.Swap(false); c.retained != nil && c.retained.Broken() {
		if !renewable {
			return nil, nil, plugin.Errorf(codeSessionLost, "the retained session of %s was lost, and its temporary tables and settings with it; "+
				"for a new one, resume the run, or put `retries` on the package or container that declares %[1]s", c.name)
		}
		_ = c.retained.Close() // it is lost already
		c.retained = nil
	}
	if c.retained != nil {
		return c.retained, func() error { return nil }, nil
	}
	session, err := c.database.Open(ctx, false)
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("connection %s: %w", c.name, err)
	case c.database.Options().Retain:
		c.retained = session
		return c.borrow(ctx)
	}
	return session, session.Close, nil
}

// use is a property that names a connection.
type use struct {
	ref    ir.Ref
	writes bool
	// component is nil for a task or a transaction.
	component *ir.Component
}

func (u use) outside() bool { return u.component != nil && u.component.Outside }

func (f *frame) usesOf(step *ir.Step) []use {
	var uses []use
	if p := ir.Find(step.Options, "transaction"); p != nil && p.Value.Op == ir.Connect {
		uses = append(uses, use{ref: p.Value.Ref, writes: true})
	}
	if step.Task != nil {
		uses = append(uses, f.usesBy(ir.ClassTask, step.Task, nil)...)
	}
	for _, c := range step.Components {
		uses = append(uses, f.usesBy(c.Class, &c.Instance, c)...)
	}
	return uses
}

func (f *frame) usesBy(class ir.Class, instance *ir.Instance, component *ir.Component) []use {
	var uses []use
	for _, declared := range f.propertiesOf(class, instance) {
		given := ir.Find(instance.Properties, declared.Name)
		if declared.Form == spec.FormConnection && given != nil && given.Value.Op == ir.Connect {
			uses = append(uses, use{given.Value.Ref, declared.Writes, component})
		}
	}
	return uses
}

func (f *frame) propertiesOf(class ir.Class, instance *ir.Instance) []spec.Property {
	if kind := f.runner.Registry.Catalog().Kind(class, instance.Kind); kind != nil {
		return kind.Properties
	}
	return nil
}

func (f *frame) takes(task *ir.Instance, form spec.Form) bool {
	for _, p := range f.propertiesOf(ir.ClassTask, task) {
		if p.Form == form {
			return true
		}
	}
	return false
}

func (f *frame) calls(task *ir.Instance) bool { return f.takes(task, spec.FormArguments) }

func (f *frame) assignsOnly() bool {
	return f.step.Task != nil && f.takes(f.step.Task, spec.FormAssignments)
}
