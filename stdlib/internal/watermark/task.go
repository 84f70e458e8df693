package watermark

import (
	"context"
	"errors"
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

type taskProperties struct {
	Connection spec.Connection `accepts:"database" doc:"The database that is loaded."`
	place
	Into    spec.Variable `is:"optional" doc:"The variable that takes the watermark."`
	Initial spec.Expr     `is:"optional" doc:"What into gets while the watermark has no value; by default null."`
	Value   spec.Expr     `is:"optional" doc:"Sets the watermark, in place of into. Null clears it."`
	Since   spec.Expr     `is:"optional" doc:"With value: what the run read. The task then fails if another run has moved the watermark, and never moves it back."`
}

var taskDef = spec.Def[taskProperties]{
	About: spec.About{Name: "watermark", Doc: "Reads a watermark into a variable, or sets it."},
	Check: func(p *taskProperties, c spec.Checker) {
		p.check(c)
		switch reads := c.Given("into"); {
		case reads == c.Given("value"):
			c.Errorf("", "write into = variable to read the watermark, or value = … to set it", "a watermark task takes either into or value")
		case reads && c.Given("since"):
			c.Errorf("since", "take it out", "since goes with value, not with into")
		case reads:
			p.checkRead(c)
		case c.Given("initial"):
			c.Errorf("initial", "take it out", "initial goes with into, not with value")
		case p.Value.Type.Kind == types.Null && !c.Given("since"):
		case checkType(c, "value", p.Value.Type):
			checkSince(c, p.Value.Type, p.Since)
		}
	},
}

func (p *taskProperties) checkRead(c spec.Checker) {
	switch t := p.Into.Type; {
	case !checkType(c, "into", t):
	case p.Initial.Expr == nil || p.Initial.Type.Kind == types.Null:
		if !t.Nullable {
			c.Errorf("into", "add initial = …, or declare it as "+t.OrNull().String(), "%s cannot be null, as the watermark is before the first load", p.Into.Ref.Name)
		}
	case p.Initial.Type.Secret || p.Initial.Type.Kind != t.Kind && !types.Widens(p.Initial.Type.Kind, t.Kind):
		c.Errorf("initial", "convert it", "initial is a %s, but %s is a %s", p.Initial.Type, p.Into.Ref.Name, t)
	}
}

func (p *taskProperties) Validate(v plugin.Validation) error {
	v.Makes(p.makes)
	return p.validate(v, p.Connection, p.Into.Type)
}

func runTask(c plugin.TaskContext, p *taskProperties) error {
	db, session, err := c.Session(p.Connection)
	if err != nil {
		return err
	}
	s, err := newStore(c, db, session, p.place)
	if err != nil {
		return err
	}
	c.Touch(p.Connection, event.Dataset{Kind: event.Table, Name: p.Table, Written: p.Value.Expr != nil})
	if p.Value.Expr == nil {
		return s.blame(p.read(s))
	}
	if err := s.ensureTable(); err != nil || session.InTransaction() {
		if err == nil {
			err = p.set(s)
		}
		return s.blame(err)
	}
	if err := session.Begin(c, ""); err != nil {
		return s.blame(err)
	}
	if err := p.set(s); err != nil {
		return s.blame(errors.Join(err, session.Rollback(context.WithoutCancel(c))))
	}
	return s.blame(session.Commit(c))
}

func (p *taskProperties) read(s *store) error {
	found, err := s.peek()
	if err != nil {
		return err
	}
	mark := types.Typed{Type: p.Into.Type}
	mark.Value, err = found.as(mark.Type)
	if found.value.Null && p.Initial.Expr != nil {
		mark, err = evaluate(s.c, "initial", p.Initial, mark.Type)
	}
	if err != nil {
		return err
	}
	if !mark.Value.Null {
		s.c.Log(event.Info, fmt.Sprintf("watermark %s is at %s", p.Name, convert.Format(mark.Value, mark.Type)))
	}
	s.c.Assign(p.Into.Ref, mark.Value)
	return nil
}

func (p *taskProperties) set(s *store) error {
	t := p.Value.Type.OrNull()
	if p.Since.Expr != nil {
		t, _ = types.Unify(t, p.Since.Type) // checkSince has seen that there is one
	}
	to, err := evaluate(s.c, "value", p.Value, t)
	if err != nil {
		return err
	}
	found, err := s.lock()
	if err != nil {
		return err
	}
	if p.Since.Expr == nil {
		return s.write(to)
	}
	since, err := evaluate(s.c, "since", p.Since, t)
	if err != nil {
		return err
	}
	// A task that was in flight at a crash runs again, and may find its own work.
	if stored, err := found.as(t); err == nil && found.movedBy == s.run && compare(stored, to.Value, t.Kind) == 0 {
		return nil
	}
	if err := s.admit(found, since); err != nil || compare(to.Value, since.Value, t.Kind) <= 0 {
		return err
	}
	return s.write(to)
}
