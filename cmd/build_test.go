package cmd_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"pkgflow/compiler"
	"pkgflow/compiler/bundle"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
)

func bundled(t *testing.T, catalog *spec.Catalog, s specimen) (*ir.Package, []byte) {
	t.Helper()
	pkg, _, _ := compiler.New(catalog, s.reader(s.files[s.name])).Compile(s.name)
	if pkg == nil {
		return nil, nil
	}
	data, err := bundle.Encode(&bundle.Bundle{Main: s.name, Packages: map[string]*ir.Package{s.name: pkg}})
	if err != nil {
		t.Fatal(err)
	}
	return pkg, data
}

func TestBundleKeepsEveryPackage(t *testing.T) {
	t.Parallel()
	catalog := newRegistry(t).Catalog()
	for _, s := range specimens(t) {
		pkg, data := bundled(t, catalog, s)
		if pkg == nil {
			continue
		}
		read, err := bundle.Decode(data)
		if err == nil {
			err = read.Check(catalog)
		}
		if err != nil {
			t.Errorf("%s: %s: %v", s.origin, s.name, err)
			continue
		}
		want, _ := ir.Encode(pkg)
		got, _ := ir.Encode(read.Packages[s.name])
		// The stored form tells which expressions are shared.
		if again, _ := bundle.Encode(read); len(got) == 0 || !bytes.Equal(got, want) || !bytes.Equal(again, data) {
			t.Errorf("%s: %s is not read back as it was", s.origin, s.name)
		}
	}
}

func TestBundleRefusals(t *testing.T) {
	catalog := newRegistry(t).Catalog()
	_, data := bundled(t, catalog, specimen{name: "a.pkg", files: map[string]string{
		"a.pkg": "package a\nlet x = upper(system.user)\ntask t: log { message = x + x }",
	}})
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 1
		for _, bad := range [][]byte{data[:i], flipped} {
			if _, err := bundle.Decode(bad); err == nil {
				t.Fatalf("damage at byte %d is not noticed", i)
			}
		}
	}
	sizeAt := len(bundle.Magic) + 4
	for _, c := range []struct{ old, new, want string }{
		{`"kind":"log"`, `"kind":"shout"`, "lacks the task kind shout (a.pkg:3:"},
		{`"name":"upper"`, `"name":"louder"`, "lacks the function louder (a.pkg:2:"},
		{`"name":"message"`, `"name":"tune"`, "lacks the property tune of the task kind log"},
		{`"version":1`, `"version":99`, "a newer pkgc built it"},
		{`"form":"task"`, `"form":"task","mood":1`, `does not know its field "mood"`},
		{`"steps":[`, `"steps":[null,`, "it is damaged"},
		{`"op":"shared"`, `"op":"shared","input":7`, "it is damaged"},
		{`"main":"a.pkg"`, `"main":"b.pkg"`, "it is damaged"},
	} {
		body := bytes.ReplaceAll(data[sizeAt+8+sha256.Size:], []byte(c.old), []byte(c.new))
		sum := sha256.Sum256(body)
		read, err := bundle.Decode(slices.Concat(data[:sizeAt], binary.BigEndian.AppendUint64(nil, uint64(len(body))), sum[:], body))
		if err == nil {
			err = read.Check(catalog)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v, want %q", c.new, err, c.want)
		}
	}
}
