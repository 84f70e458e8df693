package cli

import (
	"fmt"
	"strings"
	"sync"

	"pkgflow/compiler"
	"pkgflow/compiler/ir"
	"pkgflow/lang/diag"
)

// loader compiles child packages. A run sees one version of each; a failure is not kept,
// so that a retry finds a file that has come since.
type loader struct {
	compiler *compiler.Compiler
	loaded   sync.Map // path → *ir.Package
}

func (l *loader) load(path string) (*ir.Package, error) {
	if known, ok := l.loaded.Load(path); ok {
		return known.(*ir.Package), nil
	}
	pkg, found, err := l.compiler.Compile(path)
	switch {
	case err != nil:
		return nil, unreadable(path, err)
	case diag.List(found).HasErrors():
		var text strings.Builder
		for _, d := range found {
			text.WriteString(d.Text())
		}
		return nil, fmt.Errorf("the package %s does not compile:\n%s", path, strings.TrimSpace(text.String()))
	case pkg == nil:
		return nil, notAPackage(path)
	}
	first, _ := l.loaded.LoadOrStore(path, pkg)
	return first.(*ir.Package), nil
}
