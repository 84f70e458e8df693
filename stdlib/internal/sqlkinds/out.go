package sqlkinds

import (
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/sqltext"
)

func checkOut(p *taskProperties, c spec.Checker) {
	checkFeatures(c, p.Connection, dialect.FeatureOut)
	for _, target := range p.Out {
		if target.Type.Kind >= types.List {
			c.Errorf("out", "read rows with into", "%s is a %s, and an output parameter is a single value", target.Ref.Name, target.Type)
		}
		for _, other := range p.Into {
			if other.Ref == target.Ref {
				c.Errorf("out", "use two variables", "%s is in both into and out", target.Ref.Name)
			}
		}
	}
}

// misplacedOut demands that each variable stand once in the script, so that it is plain which
// parameter fills it.
func misplacedOut(out spec.Variables, parts []sqltext.Part) (problem, remedy string) {
	for _, target := range out {
		name, times := target.Ref.Name, 0
		for _, p := range parts {
			for _, used := range p.Names {
				if used.Text == name {
					times++
				}
			}
		}
		if times == 0 {
			return fmt.Sprintf("out names %[1]s, but the SQL has no :%[1]s", name), "write it where the procedure takes the parameter"
		} else if times > 1 {
			return fmt.Sprintf("the output parameter :%s stands %d times in the SQL", name, times), "write it once, and use another variable for the rest"
		}
	}
	return "", ""
}

// placeOut finds the arguments that the variables stand for.
func (s *script) placeOut(out spec.Variables) error {
	parts := make([]sqltext.Part, len(s.parts))
	for i := range s.parts {
		p := &s.parts[i]
		parts[i] = p.Part
		for place, name := range p.Names {
			for _, target := range out {
				if target.Ref.Name == name.Text {
					p.out, p.takers = append(p.out, place), append(p.takers, target)
				}
			}
		}
	}
	if problem, remedy := misplacedOut(out, parts); problem != "" {
		return plugin.Errorf(codeSQL, "%s; %s", problem, remedy)
	}
	return nil
}

// run runs the part once. If it is run again, its output parameters go in as they came out.
func (p *part) run(c plugin.Context, session dialect.Session, hear dialect.Listener) error {
	if len(p.out) == 0 {
		return session.Run(c, p.bound, hear, p.args...)
	}
	caller, ok := session.(dialect.Caller)
	if !ok {
		return fmt.Errorf("this database has no output parameters; select :%s's value, and take it with into", p.takers[0].Ref.Name)
	}
	// Null is asked for here, so that the message about one can name the variable.
	for _, place := range p.out {
		p.args[place].Type = p.args[place].Type.OrNull()
	}
	values, err := caller.Call(c, p.bound, hear, p.args, p.out)
	if err != nil {
		return err
	}
	for i, target := range p.takers {
		if values[i].Null && !target.Type.Nullable {
			return fmt.Errorf("the output parameter :%s is null; declare the variable as %s", target.Ref.Name, target.Type.OrNull())
		}
		p.args[p.out[i]].Value = values[i]
		c.Assign(target.Ref, values[i])
	}
	return nil
}
