// Package params finds the values of a package's parameters on the command line and in
// the environment.
package params

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/runtime/convert"
)

// ErrNoValue is the mistake of leaving out a required parameter.
var ErrNoValue = errors.New("has no value")

// given is a parameter's text, and where it came from.
type given struct{ text, origin string }

// Resolve returns the values that the `name=value` settings or the environment give, or
// every mistake. No mistake repeats text that could be a secret.
func Resolve(pkg *ir.Package, settings []string, lookupEnv func(string) (string, bool)) (map[string]types.Value, []error) {
	var declared []*ir.Variable
	var names []string
	texts := map[string]given{}
	for _, v := range pkg.Root.Variables {
		if v.Role != ir.Param {
			continue
		}
		declared, names = append(declared, v), append(names, v.Name)
		if text, ok := lookupEnv(envName(v.Name)); ok {
			texts[v.Name] = given{text, envName(v.Name)}
		}
	}

	var mistakes []error
	for i, setting := range settings {
		name, text, ok := strings.Cut(setting, "=")
		switch {
		case !ok:
			mistakes = append(mistakes, fmt.Errorf("--set number %d has no =; write --set name=value", i+1))
		case !slices.Contains(names, name):
			mistakes = append(mistakes, unknown(pkg.Name, name, names))
		default:
			texts[name] = given{text, "--set " + name}
		}
	}

	values := map[string]types.Value{}
	for _, v := range declared {
		if g, ok := texts[v.Name]; ok {
			value, err := parse(g.text, v.Type)
			if err != nil {
				mistakes = append(mistakes, fmt.Errorf("%s: %w", g.origin, err))
			}
			values[v.Name] = value
		} else if v.Value == nil && !v.Type.Nullable {
			mistakes = append(mistakes, fmt.Errorf("the parameter %s (%s) %w; give one with --set %[1]s=… or %[4]s",
				v.Name, v.Type, ErrNoValue, envName(v.Name)))
		}
	}
	return values, mistakes
}

func envName(parameter string) string { return "PKG_PARAM_" + strings.ToUpper(parameter) }

func unknown(pkg, name string, names []string) error {
	remedy := "it has none"
	if near := diag.Nearest(name, names); near != "" {
		remedy = "did you mean " + near + "?"
	} else if len(names) > 0 {
		remedy = "it has " + strings.Join(names, ", ")
	}
	return fmt.Errorf("the package %s has no parameter %q; %s", pkg, name, remedy)
}

func parse(text string, t types.Type) (types.Value, error) {
	value, err := convert.Parse(text, t)
	if err != nil && holdsSecret(t) {
		err = fmt.Errorf("cannot read the value, which is not shown, as %s; correct it (a list is a JSON array)", t)
	}
	if err != nil {
		return value, err
	}
	return value, anchorPaths(&value, t)
}

func holdsSecret(t types.Type) bool {
	return t.Secret || t.Elem != nil && holdsSecret(*t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f types.Column) bool { return holdsSecret(f.Type) })
}

// anchorPaths starts each relative path in a value at the working directory.
func anchorPaths(value *types.Value, t types.Type) error {
	if t.Kind == types.Path && !value.Null {
		if value.Str == "" { // usually a shell variable that was never set
			return errors.New("the path is empty; give one, or . for the working directory")
		}
		absolute, err := filepath.Abs(value.Str)
		// `folder + "name"` relies on a separator at the end, which Abs drops.
		if last := string(filepath.Separator); strings.HasSuffix(filepath.FromSlash(value.Str), last) {
			absolute = strings.TrimSuffix(absolute, last) + last
		}
		value.Str = absolute
		return err
	}
	for i := range value.Items {
		item := t.Elem
		if t.Kind == types.Record {
			item = &t.Fields[i].Type
		}
		if err := anchorPaths(&value.Items[i], *item); err != nil {
			return err
		}
	}
	return nil
}
