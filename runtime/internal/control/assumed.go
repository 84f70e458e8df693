package control

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
)

// reliance is what a step that is taken out of its package's order reads of the rest.
type reliance struct {
	route []*ir.Step
	// reads holds variables and connections, and given the values that only a run gives.
	reads map[ir.Ref]bool
	given []*ir.Expr
	seen  map[*ir.Expr]bool
	// replaced reports whether a variable has been given a value.
	replaced func(ir.Ref) bool
}

func (c *Config) newReliance() *reliance {
	return &reliance{
		route: c.Route, reads: map[ir.Ref]bool{}, seen: map[*ir.Expr]bool{},
		replaced: func(ref ir.Ref) bool { _, ok := c.Variables[ref]; return ok },
	}
}

func (r *reliance) addExpr(e *ir.Expr) {
	_ = search(e, r.seen, func(part *ir.Expr) error { // it finds no error
		switch part.Op {
		case ir.Read, ir.Connect:
			r.addRef(part.Ref)
		case ir.Outcome, ir.System:
			r.given = append(r.given, part)
		default:
		}
		return nil
	})
}

func (r *reliance) addRef(ref ir.Ref) {
	if r.reads[ref] {
		return
	}
	r.reads[ref] = true
	i := slices.IndexFunc(r.route, func(s *ir.Step) bool { return s.Path == ref.Scope })
	if i < 0 || r.replaced(ref) {
		return
	}
	for _, v := range r.route[i].Variables {
		if v.Name == ref.Name && v.Role == ir.Item {
			r.addExpr(r.route[i].Loop)
		} else if v.Name == ref.Name {
			r.addExpr(v.Value)
		}
	}
	for _, connection := range r.route[i].Connections {
		if connection.Name == ref.Name {
			r.addInstance(connection)
		}
	}
}

func (r *reliance) addInstance(instance *ir.Instance) {
	r.addProperties(instance.Properties)
	for _, line := range slices.Concat(instance.Columns, instance.Cases, instance.Sets) {
		r.addExpr(line.Value)
		r.addProperties(line.Properties)
	}
}

func (r *reliance) addProperties(properties []ir.Property) {
	for _, p := range properties {
		r.addExpr(p.Value)
		if p.Value != nil {
			r.addSQLNames(p)
		}
	}
}

// addSQLNames adds what SQL may find by its name as it runs. Of a file's text, the IR has only a digest.
func (r *reliance) addSQLNames(p ir.Property) {
	var texts []string
	_ = search(p.Value, map[*ir.Expr]bool{}, func(part *ir.Expr) error { // it finds no error
		if strings.Contains(part.Value.Str, ":") {
			texts = append(texts, part.Value.Str)
		}
		return nil
	})
	if p.Digest == "" && len(texts) == 0 {
		return
	}
	var names []string
	for _, found := range regexp.MustCompile(`:(?:vars\.)?([\pL\pN_]+)`).FindAllStringSubmatch(strings.Join(texts, " "), -1) {
		names = append(names, found[1])
	}
	for _, step := range r.route {
		for _, v := range step.Variables {
			if p.Digest != "" || slices.Contains(names, v.Name) {
				r.addRef(ir.Ref{Scope: step.Path, Name: v.Name})
			}
		}
	}
}

func (r *reliance) addStep(step *ir.Step) {
	r.addProperties(step.Options)
	r.addExpr(step.Loop)
	for _, v := range step.Variables {
		r.addExpr(v.Value)
	}
	for _, instance := range slices.Concat(step.Connections, instancesOf(step)) {
		r.addInstance(instance)
	}
	for _, below := range step.Steps {
		for _, constraint := range below.After {
			r.addExpr(constraint.When)
		}
	}
}

func instancesOf(step *ir.Step) (instances []*ir.Instance) {
	if step.Task != nil {
		instances = append(instances, step.Task)
	}
	for _, c := range step.Components {
		instances = append(instances, &c.Instance)
	}
	return instances
}

func targetsOf(step *ir.Step) (refs []ir.Ref) {
	for _, instance := range instancesOf(step) {
		for _, line := range instance.Sets {
			refs = append(refs, line.Ref)
		}
		for _, p := range instance.Properties {
			for _, target := range p.Targets {
				refs = append(refs, target.Ref)
			}
		}
	}
	return refs
}

func (r *reliance) inside(path string) bool {
	return strings.HasPrefix(path+"/", r.route[len(r.route)-1].Path+"/")
}

// doubts says which of the values may differ from those of a whole run. It is told how to
// spell a variable's value.
func (r *reliance) doubts(show func(ir.Ref) string) (doubts []string) {
	told := map[ir.Ref]bool{}
	r.route[0].Walk(func(step *ir.Step) {
		for _, ref := range targetsOf(step) {
			if r.reads[ref] && !told[ref] && !r.replaced(ref) && !r.inside(step.Path) {
				told[ref] = true
				doubts = append(doubts, fmt.Sprintf("%s has its first value%s, because %s, which assigns it, does not run; --var %[1]s=… gives another",
					ref.Name, show(ref), step.Path))
			}
		}
	})
	for _, e := range r.given {
		if e.Op != ir.Outcome || r.inside(e.Ref.Scope) {
			continue
		}
		doubt := fmt.Sprintf("%s.%s is read, but %s does not run, so its counts are 0 and it has neither succeeded nor failed", path.Base(e.Ref.Scope), e.Name, e.Ref.Scope)
		if !slices.Contains(doubts, doubt) {
			doubts = append(doubts, doubt)
		}
	}
	return doubts
}

// Doubts says what the step at the end of Route reads of the steps that do not run.
func (c *Config) Doubts() []string {
	r := c.newReliance()
	last := len(c.Route) - 1
	c.Route[last].Walk(r.addStep)
	for _, around := range c.Route[:last] {
		if item := itemOf(around); item != nil {
			r.addRef(ir.Ref{Scope: around.Path, Name: item.Name})
		}
	}
	return r.doubts(func(ir.Ref) string { return "" })
}
