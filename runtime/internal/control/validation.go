package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

// validationPatience ends a check that a server leaves unanswered.
const validationPatience = time.Minute

// validation is one check, and its plugin.Validation.
type validation struct {
	context.Context
	validator *validator
	frame     *frame
	inputs    [][]types.Column
	makes     []func(plugin.Need) bool
	sessions  []dialect.Session
}

func (v *validator) newValidation(f *frame) (_ *validation, done func()) {
	ctx, stop := context.WithTimeoutCause(v.interrupt, validationPatience, fmt.Errorf("there was no answer within %s", validationPatience))
	p := &validation{Context: ctx, validator: v, frame: f}
	return p, func() {
		for _, session := range p.sessions {
			_ = session.Close() // nothing was written
		}
		stop()
	}
}

func (p *validation) validate(class ir.Class, instance *ir.Instance) (has bool, err error) {
	defer catchPanic(&err)
	has = true //nolint:wastedassign // it is returned after a panic
	return p.validator.Registry.Validate(p, class, instance)
}

// made returns what a step has said that it Makes, within what it can reach: a destination
// touches no table without a database connection, and nothing else with one.
func (p *validation) made(class ir.Class, instance *ir.Instance) func(plugin.Need) bool {
	var databases []string
	uses := p.frame.usesBy(class, instance, nil)
	for _, u := range uses {
		if c, err := p.frame.database(u.ref); err == nil {
			databases = append(databases, c.database.Identity())
		}
	}
	// A task that runs other kinds may write a file beside its database.
	runsParts := len(p.validator.Registry.Catalog().Kind(class, instance.Kind).Borrows) > 0
	return func(need plugin.Need) bool {
		switch {
		case runsParts && need.Database == "":
		case len(databases) > 0 && len(databases) == len(uses) && !slices.Contains(databases, need.Database):
			return false
		case class == ir.ClassDestination && len(uses) == 0 && need.Database != "":
			return false
		}
		return slices.ContainsFunc(p.makes, func(makes func(plugin.Need) bool) bool { return makes(need) })
	}
}

func (p *validation) connect(instance *ir.Instance) error {
	f := p.frame
	f.newAttempt(p).concealPasswords(instance)
	opened, err := p.validator.Registry.OpenConnection(p, instance)
	if err != nil {
		return err
	}
	c := &connection{Connection: opened, name: instance.Name, scope: f}
	c.database, _ = opened.(dialect.Database)
	if f.connections == nil {
		f.connections = map[string]*connection{}
	}
	f.connections[c.name] = c
	return nil
}

func (p *validation) checkConnection(instance *ir.Instance) error {
	if err := p.connect(instance); err != nil {
		return err
	}
	has, err := p.validate(ir.ClassConnection, instance)
	switch {
	case err != nil:
		return err
	case p.frame.connections[instance.Name].database != nil:
		_, session, err := p.Session(spec.Connection{Ref: ir.Ref{Scope: p.frame.step.Path, Name: instance.Name}})
		if err == nil {
			_, err = session.Tables(p)
		}
		return err
	case !has:
		return plugin.NotChecked("the kind %s has no check", instance.Kind)
	}
	return nil
}

func (p *validation) Dir() string                          { return p.frame.unit.dir }
func (p *validation) Show(path spec.Path) string           { return shown(p.Dir(), string(path)) }
func (p *validation) Eval(e *ir.Expr) (types.Value, error) { return p.validator.evaluate(p.frame, e) }
func (p *validation) Inputs() [][]types.Column             { return p.inputs }
func (p *validation) Makes(makes func(plugin.Need) bool)   { p.makes = append(p.makes, makes) }
func (p *validation) Assign(ir.Ref, types.Value)           {}
func (p *validation) Log(event.Level, string)              {}

func (p *validation) CreateFile(plugin.FileOptions) (io.Writer, error) {
	return nil, errors.New("a validation creates no file")
}

func (p *validation) Lookup(name string) (types.Typed, error) {
	head, rest, _ := strings.Cut(strings.TrimPrefix(name, "vars."), ".")
	t := types.Of(types.String)
	if e := p.frame.resolve(head, rest); e != nil && p.validator.whyUnknown(p.frame, e) != nil {
		t = e.Type
	} else if e != nil || !p.frame.seesCall(head) {
		return p.frame.view().Lookup(name)
	}
	return types.Typed{Type: t.OrNull(), Value: types.Value{Null: true}}, nil
}

// seesCall reports whether a name is that of a call, whose outputs only the run declares.
func (f *frame) seesCall(name string) bool {
	for ; f != nil; f = f.around() {
		if slices.ContainsFunc(f.step.Steps, func(s *ir.Step) bool { return s.Name == name && s.Task != nil && f.calls(s.Task) }) {
			return true
		}
	}
	return false
}

func (p *validation) Connection(ref spec.Connection) (plugin.Connection, error) {
	if why := p.validator.unknown[declaration{p.frame.scope(ref.Scope), ref.Name}]; why != nil {
		return nil, why
	}
	return p.frame.view().Connection(ref.Ref)
}

func (p *validation) Session(ref spec.Connection) (dialect.Database, dialect.Session, error) {
	if _, err := p.Connection(ref); err != nil {
		return nil, nil, err
	}
	c, err := p.frame.database(ref.Ref)
	if err != nil {
		return nil, nil, err
	}
	if lack := p.validator.absent[c]; lack != nil {
		return c.database, nil, plugin.Lacks(plugin.Need{File: lack.Need.File, Database: c.database.Identity()}, lack.Err)
	}
	session, err := c.database.Open(p, true)
	if err != nil {
		return nil, nil, err
	}
	p.sessions = append(p.sessions, session)
	return c.database, session, nil
}

func (p *validation) CanCreate(path spec.Path) error {
	if info, err := os.Stat(string(path)); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name a file", p.Show(path))
	}
	for folder := filepath.Dir(string(path)); ; folder = filepath.Dir(folder) {
		info, err := os.Stat(folder)
		switch {
		case (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)) && filepath.Dir(folder) != folder:
			continue
		case err == nil && !info.IsDir():
			return fmt.Errorf("cannot make %s, because %s is a file and not a folder; move it, or name another path", p.Show(path), p.Show(spec.Path(folder)))
		case err == nil:
			err = mayWriteIn(folder)
		}
		if err != nil {
			return fmt.Errorf("cannot write in the folder %s: %w; check its permissions, or name another path", p.Show(spec.Path(folder)), err)
		}
		return nil
	}
}
