package dtsx_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"pkgflow/compiler"
	"pkgflow/compiler/dtsx"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

func catalog(t *testing.T) *spec.Catalog {
	t.Helper()
	registry, err := plugin.NewRegistry(stdlib.Extensions()...)
	if err != nil {
		t.Fatal(err)
	}
	return registry.Catalog()
}

// samples returns the packages that the scripts import.
func samples(t *testing.T) (all []string) {
	t.Helper()
	scripts, _ := filepath.Glob("../../testdata/script/import/*.txtar")
	for _, script := range scripts {
		archive, err := txtar.ParseFile(script)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range archive.Files {
			if text := string(f.Data); strings.Contains(text, "<DTS:ObjectData>") && strings.Contains(text, "PackageFormatVersion") {
				all = append(all, text)
			}
		}
	}
	if len(all) == 0 {
		t.Fatal("no samples")
	}
	return all
}

// importText converts one package, and insists that what it gives compiles.
func importText(t *testing.T, c *spec.Catalog, text string) *dtsx.Result {
	t.Helper()
	file := filepath.Join(t.TempDir(), "sample.dtsx")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := dtsx.Import(c, file)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range result.Packages {
		_, mistakes, err := compiler.New(c, func(name string) ([]byte, error) {
			for _, f := range result.Files {
				if f.Path == name {
					return f.Data, nil
				}
			}
			return nil, fs.ErrNotExist
		}).Compile(p.Path)
		if err != nil || diag.List(mistakes).HasErrors() {
			t.Errorf("%v %v", err, mistakes)
		}
	}
	return result
}

var (
	value = regexp.MustCompile(`="([^"]*)"|>([^<\n]+)</`)
	leaf  = regexp.MustCompile(`(<[^<>]+/>|<property[^<>]*>[^<]*</property>)`)
)

// Whatever is missing from a package or wrong in it, the rest is converted and compiles.
func TestDamagedPackages(t *testing.T) {
	c, random := catalog(t), rand.New(rand.NewPCG(1, 2))
	odd := []string{"", "-1", "0", "1", "2", "99999999999999999999", "row", "event", "é 😀", "a&#xA;} b", "&quot;`", "User::Nope", "#{x}", "../x", "%s", "@i ="}
	for i, text := range samples(t) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			for range 60 {
				damaged, changes := text, ""
				for range 1 + random.IntN(4) {
					pattern, with := leaf, ""
					if places := value.FindAllStringSubmatch(damaged, -1); random.IntN(3) > 0 {
						other := places[random.IntN(len(places))]
						pattern, with = value, append(odd, other[1], other[2])[random.IntN(len(odd)+2)]
					}
					places := pattern.FindAllStringSubmatchIndex(damaged, -1)
					if len(places) == 0 {
						continue
					}
					at := places[random.IntN(len(places))][2:]
					if at[0] < 0 {
						at = at[2:]
					}
					changes += fmt.Sprintf("\n%q: %q becomes %q", damaged[max(at[0]-60, 0):at[0]], damaged[at[0]:at[1]], with)
					damaged = damaged[:at[0]] + with + damaged[at[1]:]
				}
				for _, failure := range importText(t, c, damaged).Failures {
					if !strings.Contains(failure.Error(), "PackageFormatVersion") && !strings.Contains(failure.Error(), "not XML") {
						t.Errorf("%v, after%s", failure, changes)
					}
				}
			}
		})
	}
}

func TestSavedForms(t *testing.T) {
	c, text := catalog(t), samples(t)[0]
	wide := "\xff\xfe"
	for _, r := range `<?xml version="1.0" encoding="utf-16"?>` + text {
		wide += string([]byte{byte(r), byte(r >> 8)})
	}
	want := importText(t, c, text).Files[0].Data
	for name, saved := range map[string]string{
		"a byte-order mark": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": wide,
		"a code page": `<?xml version="1.0" encoding="windows-1252"?>` + text,
	} {
		if result := importText(t, c, saved); len(result.Packages) != 1 || string(result.Files[0].Data) != string(want) {
			t.Errorf("with %s it is another package: %v", name, result.Failures)
		}
	}
}

func TestDeepNesting(t *testing.T) {
	if failures := importText(t, catalog(t), strings.Repeat("<a>", 1_000_000)).Failures; len(failures) != 1 || !strings.Contains(failures[0].Error(), "the limit") {
		t.Error(failures)
	}
}
