package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"

	"pkgflow/cmd/internal/params"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

// declaration is a section that has a `kind` and that kind's properties.
type declaration struct {
	*file
	name string
	body *node
}

// Logs returns the log targets, for the package in a folder.
func (c *Config) Logs(pkg *ir.Package, folder string) (logs []*ir.Instance, mistakes []error) {
	for _, d := range c.logs {
		b := instanceBuilder{declaration: d, catalog: c.registry.Catalog(), pkg: pkg, base: folder}
		logs, mistakes = append(logs, b.build(ir.ClassLog)), append(mistakes, b.mistakes...)
	}
	return logs, mistakes
}

// instanceBuilder does for a declaration what the compiler does for a statement. It is a spec.Checker.
type instanceBuilder struct {
	declaration
	catalog *spec.Catalog
	pkg     *ir.Package
	// base is the folder that positions start at.
	base     string
	mistakes []error
}

// build passes over the keys that are not the kind's but the section's own.
func (b *instanceBuilder) build(class ir.Class, own ...string) *ir.Instance {
	kind := b.kind(class)
	if kind == nil {
		return nil
	}
	instance := &ir.Instance{Name: b.name, Kind: kind.Name, Pos: b.position(b.body)}
	own = append(own, "kind")
	names := slices.Clone(own)
	for _, p := range kind.Properties {
		if names = append(names, p.Name); p.Required && !b.Given(p.Name) {
			b.Errorf("", "add "+p.Name+" = …", "the kind %s needs %s", kind.Name, p.Name)
		}
	}
	for _, key := range b.body.keys {
		switch declared, n := spec.Find(kind.Properties, key), b.body.fields[key]; {
		case slices.Contains(own, key):
		case declared == nil:
			b.Errorf(key, params.Suggest(key, names), "the kind %s has no property %q", kind.Name, key)
		default:
			instance.Properties = append(instance.Properties, ir.Property{Name: key, Pos: b.position(n), Value: b.expression(declared, n)})
		}
	}
	if len(b.mistakes) > 0 {
		return nil
	}
	_, err := kind.Shape(instance, func(e *ir.Expr) (types.Value, error) { return e.Value, nil }, b)
	if bad, ok := errors.AsType[*spec.PropertyError](err); ok {
		b.mistakes = append(b.mistakes, fmt.Errorf("%s:%d: %w", b.file.name, bad.Pos.Line, bad))
	}
	return instance
}

func (b *instanceBuilder) kind(class ir.Class) *spec.Kind {
	var names []string
	given := b.body.fields["kind"]
	for _, kind := range b.catalog.Kinds() {
		if kind.Class != class || class == ir.ClassConnection && !slices.Contains(kind.Provides, spec.ProvidesDatabase) {
			continue
		}
		if given != nil && given.text == kind.Name {
			return kind
		}
		names = append(names, kind.Name)
	}
	if given == nil {
		b.Errorf("", `add kind = "…": `+params.Suggest("", names), "this section has no kind")
	} else {
		b.Errorf("kind", params.Suggest(given.text, names), "this section cannot have the kind %q", given.text)
	}
	return nil
}

func (b *instanceBuilder) position(n *node) ir.Pos {
	path, err := filepath.Rel(b.base, b.path)
	if err != nil { // it is on another drive
		path = b.path
	}
	return ir.Pos{File: filepath.ToSlash(path), Line: n.line, Column: 1}
}

func (b *instanceBuilder) expression(p *spec.Property, n *node) *ir.Expr {
	t := p.Type
	switch {
	case p.Form == spec.FormConnection:
		return b.connection(p, n)
	case p.Form == spec.FormMap && n.kind == unstable.Table:
		t = types.Of(types.Record)
		for _, key := range n.keys {
			t.Fields = append(t.Fields, types.Column{Name: key, Type: types.Type{Kind: types.String, Secret: p.Secret}})
		}
	case p.Form != spec.FormValue:
		b.Errorf(p.Name, "write a table for a map, and declare anything else in the package", "%s cannot take this value in a configuration", p.Name)
		return nil
	}
	t.Secret = p.Secret
	setting, err := (&reading{file: b.file}).setting(p.Name, n, t)
	if err != nil {
		b.mistakes = append(b.mistakes, err)
	}
	return &ir.Expr{Op: ir.Literal, Type: t, Value: setting.Value}
}

func (b *instanceBuilder) connection(p *spec.Property, n *node) *ir.Expr {
	var names []string
	for _, c := range b.pkg.Root.Connections {
		if p.Accepts == "" || slices.Contains(b.catalog.Kind(ir.ClassConnection, c.Kind).Provides, p.Accepts) {
			names = append(names, c.Name)
		}
	}
	if !slices.Contains(names, n.text) {
		b.Errorf(p.Name, params.Suggest(n.text, names), "the package %s has no %s connection %q at its top level", b.pkg.Name, p.Accepts, n.text)
	}
	return &ir.Expr{Op: ir.Connect, Type: types.Of(types.Connection), Ref: ir.Ref{Name: n.text}}
}

func (b *instanceBuilder) Errorf(property, remedy, format string, args ...any) {
	at := b.body
	if b.Given(property) {
		at = b.body.fields[property]
	}
	b.mistakes = append(b.mistakes, fmt.Errorf("%s: %s; %s", b.at(at), fmt.Sprintf(format, args...), remedy))
}

func (b *instanceBuilder) Given(property string) bool { return b.body.fields[property] != nil }

func (b *instanceBuilder) KindOf(wanted spec.Connection) *spec.Kind {
	for _, c := range b.pkg.Root.Connections {
		if c.Name == wanted.Name {
			return b.catalog.Kind(ir.ClassConnection, c.Kind)
		}
	}
	return nil
}

// A configuration holds only literals, sees no names, and has no compiler's warnings.
func (*instanceBuilder) Known(string) bool                              { return true }
func (*instanceBuilder) Warnf(_, _, _ string, _ ...any)                 {}
func (*instanceBuilder) Inputs() []spec.Port                            { return nil }
func (*instanceBuilder) KeepsReadersOut(string)                         {}
func (*instanceBuilder) RecordsLoad(string)                             {}
func (*instanceBuilder) CommitsWhole(string)                            {}
func (*instanceBuilder) OnDemand(spec.Input, string)                    {}
func (*instanceBuilder) Dynamic() bool                                  { return false }
func (*instanceBuilder) Resolve(string, int, string) (types.Type, bool) { return types.Type{}, false }
func (*instanceBuilder) ReadFile(string) (string, bool)                 { return "", false }
func (*instanceBuilder) ResolveInRow(string, int, string) (types.Type, bool) {
	return types.Type{}, false
}
