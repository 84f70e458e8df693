package run

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
	"pkgflow/runtime/internal/control"
	"pkgflow/runtime/internal/journal"
)

// Route returns the steps from a package down to the one at a path. Its error is a UsageError.
func Route(pkg *ir.Package, path string) ([]*ir.Step, error) {
	var paths []string
	for _, route := range routes([]*ir.Step{pkg.Root}) {
		step := route[len(route)-1]
		switch paths = append(paths, step.Path); {
		case step.Path == path:
			return route, nil
		case step.Form == ir.Dataflow && strings.HasPrefix(path, step.Path+"/"):
			return nil, usagef("%s is a dataflow, which runs whole; give --only %[1]s, or look inside it with --preview", step.Path)
		}
	}
	return nil, unknown(pkg, "step", path, paths)
}

// routes returns the route to every step below the last one given, apart from those of handlers.
func routes(above []*ir.Step) (all [][]*ir.Step) {
	for _, step := range above[len(above)-1].Steps {
		route := append(slices.Clip(above), step)
		all = append(append(all, route), routes(route)...)
	}
	return all
}

// unknown is the mistake of a name that is none of the known ones.
func unknown(pkg *ir.Package, what, name string, known []string) error {
	var why string
	pkg.Root.Walk(func(step *ir.Step) {
		inside := strings.HasPrefix(name, step.Path+"/")
		if step.Form == ir.Handler && (inside || name == step.Path) {
			why = "a handler runs only on its event"
		} else if step.Task != nil && inside {
			why = step.Path + " is a task; for a step of a child package, give that package's own file"
		}
	})
	if why == "" {
		why = suggest(name, known)
	}
	return usagef("the package %s has no %s %q; %s", pkg.Name, what, name, why)
}

// suggest also finds a name that lacks the containers around it, or what is inside it.
func suggest(name string, known []string) string {
	const mostListed = 12
	near := slices.DeleteFunc(slices.Clone(known), func(other string) bool {
		return !strings.Contains("/"+strings.Replace(other, ".", "/", 1)+"/", "/"+strings.Trim(strings.Replace(name, ".", "/", 1), "/")+"/")
	})
	if nearest := spec.Nearest(name, known); len(near) == 0 && nearest != "" {
		near = []string{nearest}
	}
	if main := slices.DeleteFunc(slices.Clone(near), isErrorOutput); len(main) > 0 {
		near = main
	}
	preface, end := "did you mean ", "?"
	if len(near) == 0 {
		near, preface, end = slices.DeleteFunc(slices.Clone(known), isErrorOutput), "it has ", ""
	}
	switch {
	case len(near) == 0:
		return "it has none"
	case len(near) > mostListed:
		near = append(near[:mostListed], fmt.Sprintf("%d more", len(near)-mostListed))
	}
	return preface + strings.Join(near, ", ") + end
}

func isErrorOutput(name string) bool { return strings.HasSuffix(name, "."+ir.Errors) }

func (o Options) route(pkg *ir.Package) ([]*ir.Step, error) {
	if o.Only == "" {
		return nil, nil
	}
	return Route(pkg, o.Only)
}

const onlyMark = " --only "

// storedName keeps the runs of one step apart from the package's, also for an older release.
func (s *starter) storedName() string {
	if s.Route == nil {
		return s.Package.Name
	}
	return s.Package.Name + onlyMark + s.Options.Only
}

// addVariables lets only a run with the same Variables count as the same.
func (s *starter) addVariables(stored map[string]json.RawMessage) {
	for _, step := range s.Route {
		for _, v := range step.Variables {
			if value, ok := s.Variables[ir.Ref{Scope: step.Path, Name: v.Name}]; ok && !journal.HoldsSecret(v.Type) {
				stored[step.Path+"/"+v.Name] = convert.EncodeJSON(value, v.Type)
			}
		}
	}
}

func (s *starter) announceOnly(ctx context.Context) error {
	s.notify(event.Info, "running only %s", s.Options.Only)
	doubts := s.Doubts()
	whole, err := s.store.Unfinished(ctx, s.Package.Name, s.File)
	if len(whole) > 0 {
		doubts = append(doubts, fmt.Sprintf("the whole run %s is unfinished and will not know of this one: resuming it runs %s too, unless it had finished there",
			whole[0].ID, s.Options.Only))
	}
	for _, doubt := range doubts {
		s.Notices = append(s.Notices, event.Event{Kind: event.Warning, Level: event.Warn, Code: control.CodeOnly, Message: doubt})
	}
	return err
}
