package dtsx

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// Setting gives a value to a property, by the path that it had in SSIS.
type Setting struct {
	Path, Value string
	// Environment names a variable that has the value.
	Environment string
	// Stored is set if SSIS wrote the value, so that a date has its month first.
	Stored bool
}

func settingsOf(read []model.Setting) (all []Setting) {
	for _, s := range read {
		all = append(all, Setting(s))
	}
	return all
}

// ReadConfiguration reads a .dtsConfig file.
func ReadConfiguration(name string) ([]Setting, error) {
	data, err := model.ReadFile(os.DirFS(filepath.Dir(name)), filepath.Base(name))
	if err != nil {
		return nil, err
	}
	settings, err := model.Settings(data)
	return settingsOf(settings), err
}

// Change is a Setting in our terms. It is for a Variable, which may be a parameter, or else it enables or disables a Step.
type Change struct {
	Variable *ir.Variable
	Step     *ir.Step
	// Value is spelled as for --set.
	Value string
	// Appends is set if Value is a keyword that goes at the end of the connection string in the Variable.
	Appends bool
}

// ErrAbsent is among the errors of a setting that names something which the package does not have.
var ErrAbsent = errors.New("has nothing that stands for")

// Resolve finds what a setting changes in a package. No error repeats its value.
func Resolve(pkg *ir.Package, s Setting) (Change, error) {
	path, err := model.ParsePath(s.Path)
	switch {
	case err != nil:
		return Change{}, err
	case path.Connection != "":
		return resolveConnection(pkg, path, s.Value)
	case path.Variable != "" && path.Property == "value":
		return resolveVariable(pkg, path, s)
	case path.Variable == "" && path.Property == "disable" && len(path.Steps) > 0:
		return resolveStep(pkg, path, s.Value)
	}
	return Change{}, errors.New("only a variable's Value, a step's Disable and the properties of a connection can be set; give the package a parameter for this")
}

// declaration finds the one whose comment says that it stands for a path, or else the one with the letters of a name.
func declaration(pkg *ir.Package, path model.Path, names ...string) *ir.Variable {
	all := pkg.Root.Variables
	if at := slices.IndexFunc(all, func(v *ir.Variable) bool {
		return strings.HasSuffix(strings.ToLower(v.Description), strings.ToLower(strings.Join(strings.Fields(path.Origin()), " ")))
	}); at >= 0 {
		return all[at]
	}
	for _, v := range all {
		named := slices.ContainsFunc(names, func(name string) bool { return model.Letters(name) == model.Letters(v.Name) })
		if named && !strings.Contains(v.Description, model.OriginPrefix) {
			return v
		}
	}
	return nil
}

func resolveVariable(pkg *ir.Package, path model.Path, s Setting) (Change, error) {
	v := declaration(pkg, path, path.Variable[strings.LastIndex(path.Variable, ":")+1:])
	switch {
	case v == nil:
		return Change{}, fmt.Errorf("the package %s %w %s", pkg.Name, ErrAbsent, path.Variable)
	case v.Role == ir.Let:
		return Change{}, fmt.Errorf("%s is computed by an expression; set what that reads", v.Name)
	}
	change := Change{Variable: v, Value: s.Value}
	if respelled, ok := model.Respell(s.Value, v.Type.Kind); ok && s.Value != "" && (s.Stored || v.Type.Kind == types.Bool) {
		change.Value = respelled
	}
	return change, nil
}

func resolveConnection(pkg *ir.Package, path model.Path, value string) (Change, error) {
	key, isKeyword := model.DSNKeys[path.Property]
	names := []string{path.Connection + "dsn", path.Connection + "path"}
	switch {
	case isKeyword:
		path.Property, names, value = "connectionstring", names[:1], ";"+model.Keywords{{Key: key, Value: value}}.String()
	case path.Property == "password" || path.Property == "serverpassword":
		path.Property, names = "password", []string{path.Connection + "password"}
	case path.Property == "excelfilepath":
		path.Property = "connectionstring"
	case path.Property != "connectionstring":
		return Change{}, errors.New("of a connection, only ConnectionString, ServerName, InitialCatalog, UserName and Password can be set")
	}
	v := declaration(pkg, path, names...)
	if v == nil {
		return Change{}, fmt.Errorf("the package %s %w that property of a connection %s; if an expression computes it, set what that reads", pkg.Name, ErrAbsent, path.Connection)
	}
	if file := model.ParseKeywords(value).Get("Data Source"); v.Type.Kind == types.Path && file != "" {
		value = file
	}
	return Change{Variable: v, Value: value, Appends: isKeyword}, nil
}

func resolveStep(pkg *ir.Package, path model.Path, value string) (Change, error) {
	step := pkg.Root
	for _, name := range path.Steps {
		if step = stepCalled(step, name); step == nil {
			return Change{}, fmt.Errorf("the package %s %w the step %s", pkg.Name, ErrAbsent, name)
		}
	}
	disabled, ok := model.Respell(value, types.Bool)
	if !ok {
		return Change{}, errors.New("write True or False")
	}
	return Change{Step: step, Value: fmt.Sprint(disabled == "false")}, nil
}

// stepCalled also looks inside the steps that an import puts around others.
func stepCalled(container *ir.Step, name string) *ir.Step {
	for _, step := range container.Steps {
		if model.Letters(step.Name) == model.Letters(name) {
			return step
		}
	}
	for _, step := range container.Steps {
		if step.Name == "main" || step.Name == "body" {
			return stepCalled(step, name)
		}
	}
	return nil
}

// Default returns the literal that a parameter has when it is not given.
func Default(v *ir.Variable) (text string) {
	v.Value.Walk(func(e *ir.Expr) { text += e.Value.Str })
	return text
}
