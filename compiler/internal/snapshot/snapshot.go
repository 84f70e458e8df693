// Package snapshot gathers one package with its source files, and masks the passwords in them.
package snapshot

import (
	"fmt"
	"path/filepath"
	"slices"

	"pkgflow/compiler/bundle"
	"pkgflow/compiler/internal/check"
	"pkgflow/compiler/internal/lint"
	"pkgflow/compiler/internal/password"
	"pkgflow/compiler/internal/rewrite"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// file is a source file, and the passwords found in its text.
type file struct {
	text      string
	passwords []password.Range
	// numbers are the starts of those that are written without quotes.
	numbers map[int]bool
	shifts  []shift
}

type taker struct {
	read  check.Files
	path  string
	files map[string]*file        // by name in the bundle
	trees map[string]*syntax.File // the package and its libraries
	sql   map[string]*file        // by path
}

// Take is Compiler.Snapshot.
func Take(catalog *spec.Catalog, read check.Files, path string, pkg *ir.Package) (*bundle.Bundle, bool, error) {
	t := &taker{read, path, map[string]*file{}, map[string]*syntax.File{}, map[string]*file{}}
	main := filepath.Base(path)
	if err := t.addTree(path, main); err != nil {
		return nil, false, err
	}
	if err := t.addSQL(pkg); err != nil {
		return nil, false, err
	}
	users, written := rewrite.Uses(pkg), survey(t.trees)
	secrets := lint.FindSecrets(lint.Compiler{Catalog: catalog, Read: t.readSQL},
		&check.Findings{Root: pkg.Root, Own: t.trees[main], Files: t.trees}, written.declared, users)
	values := written.mask(t.files, secrets.Literals, users)
	for path, f := range t.sql {
		f.passwords = slices.Concat(secrets.Files[path], inSQL(f.text))
	}

	stored := &bundle.Bundle{Main: main, Packages: map[string]*ir.Package{main: pkg}, Files: map[string][]byte{}}
	changed := len(values) > 0
	for name, f := range t.files {
		stored.Files[name] = []byte(f.mask())
		changed = changed || len(f.passwords) > 0
	}
	if !changed {
		return stored, false, nil
	}
	m := &masker{taker: t, stored: stored, values: values, copies: map[*ir.Expr]*ir.Expr{}}
	stored.Packages[main] = (&rewrite.Rewriter{Expr: m.expression, Struct: m.mend}).Package(pkg)
	return stored, m.masked, nil
}

func unreadable(path string, err error) error { return fmt.Errorf("cannot store %s: %w", path, err) }

func (t *taker) addTree(path, name string) error {
	if t.trees[name] != nil {
		return nil
	}
	tree, _, err := t.read.Parse(path)
	if err != nil {
		return unreadable(path, err)
	}
	t.trees[name], t.files[name] = tree, &file{text: tree.Source.Text, numbers: map[int]bool{}}
	for _, s := range tree.Statements {
		if written, ok := s.Value.(*syntax.String); ok && s.Keyword == syntax.Import {
			library := check.Beside(path, written.Value)
			// A built file that has been moved does not find such a library, nor need it.
			if err := t.addTree(library, check.LibraryName(t.path, library)); err != nil && !filepath.IsAbs(written.Value) {
				return err
			}
		}
	}
	return nil
}

// sqlFile returns where the file lies that the compiler read for a property, and its name.
func (t *taker) sqlFile(p *ir.Property) (path, name string, ok bool) {
	written, in, ok := bundle.LiteralPath(p.Value)
	name = filepath.ToSlash(check.Beside(in, written))
	return check.Beside(t.path, name), name, ok && p.Digest != ""
}

func (t *taker) addSQL(pkg *ir.Package) error {
	var instances []*ir.Instance
	pkg.Root.Walk(func(s *ir.Step) {
		instances = append(append(instances, s.Connections...), s.Logs...)
		if s.Task != nil {
			instances = append(instances, s.Task)
		}
		for _, c := range s.Components {
			instances = append(instances, &c.Instance)
		}
	})
	for _, instance := range instances {
		for i := range instance.Properties {
			path, name, ok := t.sqlFile(&instance.Properties[i])
			if ok && t.sql[path] == nil {
				data, err := t.read.Read(path)
				if err != nil {
					return unreadable(path, err)
				}
				t.sql[path] = &file{text: sqlText(data)}
			}
			if ok && t.trees[name] == nil {
				t.files[name] = t.sql[path]
			}
		}
	}
	return nil
}

// sqlText stands in for a file in another encoding, which a run may still send to its database.
func sqlText(data []byte) string {
	text, err := bundle.Text(data)
	if err != nil {
		return "-- This file is not stored: " + err.Error() + ".\n"
	}
	return text
}

func (t *taker) readSQL(path string) ([]byte, error) {
	if f := t.sql[path]; f != nil {
		return []byte(f.text), nil
	}
	return nil, nil
}

// inComment adds the patterns of diagnostics, for a comment may hold code of any kind.
func inComment(text string) []password.Range {
	return append(password.In(text, false), diag.Passwords(text)...)
}

func moved(ranges []password.Range, by int) []password.Range {
	for i, r := range ranges {
		ranges[i] = password.Range{r[0] + by, r[1] + by}
	}
	return ranges
}
