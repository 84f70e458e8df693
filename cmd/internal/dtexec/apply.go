package dtexec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"pkgflow/cmd/internal/params"
	"pkgflow/compiler/dtsx"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/run"
)

// Values is what settings give the parameters of one package.
type Values struct {
	// whole has those that are replaced, and keywords what goes at the end of a connection string.
	whole    map[string]run.Setting
	keywords map[*ir.Variable]string
	// Passed names the settings of a configuration file that the package has nothing for.
	Passed []error
}

// Apply returns a copy of a package, changed as the job asks, and the values for its parameters.
func (j *Job) Apply(original *ir.Package) (pkg *ir.Package, values *Values, mistakes []error) {
	data, err := ir.Encode(original)
	if err == nil {
		pkg, err = ir.Decode(data)
	}
	if err != nil {
		return nil, nil, []error{err}
	}
	if j.checkpoint != "" {
		setOption(pkg.Root, "checkpoint", literal(types.Of(types.String), types.Value{Str: j.checkpoint}))
	}
	if j.parallel != 0 {
		pkg.Root.Walk(func(step *ir.Step) {
			switch {
			case step.Form != ir.Root && step.Form != ir.Group:
			case j.parallel > 0:
				setOption(step, "parallel", literal(types.Of(types.Int), types.Value{Int: j.parallel}))
			default:
				setOption(step, "parallel", nil)
			}
		})
	}
	values, mistakes = resolve(pkg, j.settings, ".")
	return pkg, values, mistakes
}

// Configured returns what the configurations of a package that is run from its .dtsx give it.
// Their relative paths start at a folder.
func Configured(pkg *ir.Package, own []dtsx.Setting, folder string) (*Values, []error) {
	var settings []setting
	for _, s := range own {
		if value, set := os.LookupEnv(s.Environment); s.Environment == "" || set {
			s.Value = cmp.Or(value, s.Value)
			settings = append(settings, setting{Setting: s, origin: "the configuration of " + s.Path, lenient: true})
		}
	}
	return resolve(pkg, settings, folder)
}

func resolve(pkg *ir.Package, settings []setting, folder string) (values *Values, mistakes []error) {
	values = &Values{whole: map[string]run.Setting{}, keywords: map[*ir.Variable]string{}}
	for _, s := range settings {
		change, err := dtsx.Resolve(pkg, s.Setting)
		if err == nil {
			err = values.take(change, s.origin, folder)
		}
		if s.lenient && errors.Is(err, dtsx.ErrAbsent) {
			values.Passed = append(values.Passed, fmt.Errorf("%s is passed over: %w", s.origin, err))
		} else if err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s: %w", s.origin, err))
		}
	}
	return values, mistakes
}

func (values *Values) take(change dtsx.Change, origin, folder string) error {
	v := change.Variable
	switch {
	case change.Step != nil:
		setOption(change.Step, "enabled", literal(types.Of(types.Bool), types.BoolValue(change.Value == "true")))
		return nil
	case change.Appends:
		values.keywords[v] += change.Value
		return nil
	case v.Role != ir.Param && v.Type.Secret:
		return fmt.Errorf("%s is a secret variable; give it its first value from a parameter", v.Name)
	}
	value, err := params.Parse(change.Value, v.Type, folder)
	if v.Role == ir.Param {
		values.whole[v.Name] = run.Setting{Value: value, Origin: origin}
		delete(values.keywords, v)
	} else {
		v.Value = literal(v.Type, value)
	}
	return err
}

// Gives reports whether a parameter gets a value.
func (values *Values) Gives(name string) bool {
	_, given := values.whole[name]
	return given
}

// Over puts the values in the place of others.
func (values *Values) Over(others map[string]run.Setting) {
	maps.Copy(others, values.whole)
	for v, keywords := range values.keywords {
		base, given := others[v.Name]
		if !given {
			base = run.Setting{Value: types.Value{Str: dtsx.Default(v)}, Origin: "its default"}
		}
		base.Value.Str += keywords
		others[v.Name] = run.Setting{Value: base.Value, Origin: base.Origin + ", with further keywords"}
	}
}

// Under gives the wanted parameters that others have no value for.
func (values *Values) Under(others map[string]run.Setting, wanted []string) {
	own := map[string]run.Setting{}
	values.Over(own)
	for name, setting := range own {
		if _, given := others[name]; !given && slices.Contains(wanted, name) {
			others[name] = setting
		}
	}
}

func literal(t types.Type, value types.Value) *ir.Expr {
	return &ir.Expr{Op: ir.Literal, Type: t, Value: value}
}

// setOption replaces a property of a step, or with nil removes it.
func setOption(step *ir.Step, name string, value *ir.Expr) {
	step.Options = slices.DeleteFunc(step.Options, func(p ir.Property) bool { return p.Name == name })
	if value != nil {
		step.Options = append(step.Options, ir.Property{Name: name, Pos: step.Pos, Value: value})
	}
}
