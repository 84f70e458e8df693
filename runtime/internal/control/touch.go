package control

import (
	"os"
	"path/filepath"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/mask"
	"pkgflow/runtime/plugin"
)

// Touch is plugin.Context's.
func (a *attempt) Touch(in spec.Connection, d event.Dataset) {
	f := a.frame
	if d.Connection = in.Name; in.Name != "" {
		if c, err := f.database(in.Ref); err == nil {
			d.Dialect, d.Database = c.kind, addressOf(c.database.Identity())
		}
	}
	if d.Kind == event.File {
		if inside(f.runner.Identity.Folder, d.Name) {
			return // the run's own
		}
		if info, err := os.Stat(d.Name); err == nil && !d.Written && info.Mode().IsRegular() {
			d.Size, d.Modified = info.Size(), info.ModTime().UTC()
		}
	}
	d.Name, d.Database = f.runner.secrets.Hide(d.Name), f.runner.secrets.Hide(d.Database)
	f.emit(event.Event{Kind: event.Touch, Level: event.Debug, Dataset: &d})
}

func (s *componentScope) Touch(in spec.Connection, d event.Dataset) {
	d.Component = s.component.Name
	s.attempt.Touch(in, d)
}

// Touch has nothing to tell, for a validation is no run.
func (*validation) Touch(spec.Connection, event.Dataset) {}

// addressOf takes the login, and the settings in brackets, out of a database's identity.
func addressOf(identity string) string {
	if filepath.IsAbs(identity) {
		return identity
	}
	scheme, rest, ok := strings.Cut(identity, ":")
	if !ok {
		return identity
	}
	rest, _, _ = strings.Cut(strings.TrimPrefix(rest, "//"), " (")
	return scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
}

func inside(folder, path string) bool {
	return strings.HasPrefix(path, folder+string(filepath.Separator))
}

// touchPlanned tells of the files that the attempt's plans will move, make and remove.
func (a *attempt) touchPlanned() {
	for _, w := range a.writers {
		for i := 0; w.plan != nil && i < len(w.plan.List); i++ {
			change, written := w.plan.List[i], event.Dataset{Kind: event.File, Written: true, Component: w.component}
			switch {
			case change.From == "":
				continue
			case change.To == "":
				written.Name = change.From
			default:
				if written.Name = change.To; !inside(w.plan.Scratch, change.From) {
					plugin.ReadsFile(a, spec.Path(change.From))
				}
			}
			a.Touch(spec.Connection{}, written)
		}
	}
}

// announceEntry tells which package a root frame is, and the parameters that it has so far.
func (f *frame) announceEntry() {
	e := event.Event{Kind: event.Enter, Level: event.Debug, File: f.unit.file}
	f.runner.entered.LoadOrStore(f.unit.file, f.unit.pkg)
	moment := f.runner.Journal.Moment()
	for _, v := range f.step.Variables {
		held := f.node.Variable(v.Name)
		if v.Role != ir.Param || held == nil || !f.declared {
			continue
		}
		shown := mask.Hidden
		if value := held.At(moment).Value; value.Null || !journal.HoldsSecret(v.Type) {
			shown = mask.Parameter(v.Name, f.runner.secrets.Hide(convert.Format(value, v.Type)))
		}
		e.Parameters = append(e.Parameters, event.Parameter{Name: v.Name, Value: shown})
	}
	f.emit(e)
}
