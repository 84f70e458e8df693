// Package params finds the values of a package's parameters on the command line, in the
// environment and in a configuration, and reads them as their types.
package params

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
	"pkgflow/runtime/run"
)

// ErrNoValue is the mistake of leaving out a required parameter.
var ErrNoValue = errors.New("has no value")

// Fallback gives values to some of the wanted parameters, or returns its mistakes.
type Fallback func(pkg *ir.Package, wanted []string) (map[string]run.Setting, []error)

// Resolve returns the values that the `name=value` flags, else the environment, else the fallback
// give, or every mistake. No mistake repeats text that could be a secret.
func Resolve(pkg *ir.Package, flags []string, fallback Fallback) (map[string]run.Setting, []error) {
	names := Names(pkg)
	var mistakes []error
	flagged := map[string]string{}
	for i, flag := range flags {
		name, text, ok := strings.Cut(flag, "=")
		switch {
		case !ok:
			mistakes = append(mistakes, fmt.Errorf("--set number %d has no =; write --set name=value", i+1))
		case !slices.Contains(names, name):
			mistakes = append(mistakes, Unknown(pkg, name))
		default:
			flagged[name] = text
		}
	}

	texts := map[string]given{}
	var wanted []string
	for _, v := range declared(pkg) {
		if text, ok := flagged[v.Name]; ok {
			texts[v.Name] = given{text: text, origin: "--set " + v.Name}
		} else if g, ok := fromEnvironment(v, names); ok {
			texts[v.Name] = g
		} else {
			wanted = append(wanted, v.Name)
		}
	}
	settings, more := fallback(pkg, wanted)
	mistakes = append(mistakes, more...)
	for _, v := range declared(pkg) {
		if g, ok := texts[v.Name]; ok {
			value, err := Parse(g.text, v.Type, ".")
			if g.err != nil {
				err = g.err
			}
			if err != nil {
				mistakes = append(mistakes, fmt.Errorf("%s: %w", g.origin, err))
			}
			settings[v.Name] = run.Setting{Value: value, Origin: g.origin}
		} else if _, ok := settings[v.Name]; !ok && v.Value == nil && !v.Type.Nullable {
			mistakes = append(mistakes, fmt.Errorf("the parameter %s (%s) %w; give one with --set %[1]s=… or %[4]s, or in a --config file",
				v.Name, v.Type, ErrNoValue, envName(v.Name)))
		}
	}
	return settings, mistakes
}

// given is a parameter's text and where it came from, or why it could not be had.
type given struct {
	text, origin string
	err          error
}

// fromEnvironment also reads the file that PKG_PARAM_<NAME>_FILE names, for a secret, unless
// that variable is another parameter's.
func fromEnvironment(v *ir.Variable, names []string) (given, bool) {
	direct, indirect := envName(v.Name), envName(v.Name)+"_FILE"
	text, set := os.LookupEnv(direct)
	path, filed := os.LookupEnv(indirect)
	if !filed || !holdsSecret(v.Type) || slices.ContainsFunc(names, func(other string) bool { return envName(other) == indirect }) {
		return given{text: text, origin: direct}, set
	}
	if set {
		return given{origin: direct, err: fmt.Errorf("%s is set too; unset one of them", indirect)}, true
	}
	text, err := ReadSecret(path)
	return given{text, indirect, err}, true
}

func envName(parameter string) string { return "PKG_PARAM_" + strings.ToUpper(parameter) }

func declared(pkg *ir.Package) []*ir.Variable {
	return slices.DeleteFunc(slices.Clone(pkg.Root.Variables), func(v *ir.Variable) bool { return v.Role != ir.Param })
}

// Names returns those of a package's parameters.
func Names(pkg *ir.Package) (names []string) {
	for _, v := range declared(pkg) {
		names = append(names, v.Name)
	}
	return names
}

// Unknown is the mistake of naming a parameter that a package lacks.
func Unknown(pkg *ir.Package, name string) error {
	return fmt.Errorf("the package %s has no parameter %q; %s", pkg.Name, name, Suggest(name, Names(pkg)))
}

// Suggest is the remedy for a name that is none of the names.
func Suggest(name string, names []string) string {
	if near := diag.Nearest(name, names); near != "" && name != "" {
		return "did you mean " + near + "?"
	} else if len(names) > 0 {
		return "it has " + strings.Join(names, ", ")
	}
	return "it has none"
}
