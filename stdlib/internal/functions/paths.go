package functions

import (
	"path/filepath"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
)

func pathNames() []function {
	ofName := func(name, doc, example string, part func(string) string) function {
		return function{
			spec.Function{Name: name, Params: params(param("p", types.String, types.Path)), Result: stringType, Doc: doc, Example: example},
			perRow(func(r *row) error { return r.setStr(part(r.str(0))) }),
		}
	}
	return []function{
		ofName("baseName", "Gives the last name of a path.", `baseName("in/a.csv") == "a.csv"`, baseName),
		ofName("extension", "Gives the base name from its last dot on, or `\"\"`.", `extension("in/a.csv.gz") == ".gz"`, extension),
		ofName("stem", "Gives the base name without its extension.", `stem("in/a.csv") == "a"`,
			func(p string) string { return strings.TrimSuffix(baseName(p), extension(p)) }),
		{spec.Function{
			Name: "dirName", Params: params(param("p", types.Path)), Result: pathType,
			Doc: "Gives the folder that holds a path.", Example: `dirName("in/a.csv") == path("in")`,
		}, perRow(func(r *row) error { return r.setStr(filepath.Dir(filepath.Clean(r.str(0)))) })},
		{spec.Function{
			Name: "joinPath", Params: params(param("folder", types.Path), variadic(text("names"))), Result: pathType,
			Doc: "Puts names below a folder, with the system's separator.", Example: `joinPath("in", "2025", "a.csv") == path("in/2025/a.csv")`,
		}, perRow(func(r *row) error {
			joined := r.str(0)
			for k := 1; r.has(k); k++ {
				joined = filepath.Join(joined, r.str(k))
			}
			return r.setStr(joined)
		})},
	}
}

func baseName(p string) string {
	if p == "" {
		return ""
	}
	return filepath.Base(p)
}

// extension takes the dot that starts a name, as in ".profile", for part of the stem.
func extension(p string) string { return filepath.Ext(strings.TrimLeft(baseName(p), ".")) }
