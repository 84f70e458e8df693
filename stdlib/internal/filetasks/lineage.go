package filetasks

import (
	"cmp"
	"path/filepath"
	"strings"

	"pkgflow/compiler/spec"
)

// These move no column. A trace ends at an archive.
func (*deleteProperties) Lineage(spec.Tracer)     {}
func (*makeFolderProperties) Lineage(spec.Tracer) {}
func (*attributesProperties) Lineage(spec.Tracer) {}
func (*waitProperties) Lineage(spec.Tracer)       {}
func (*zipProperties) Lineage(spec.Tracer)        {}
func (*unzipProperties) Lineage(spec.Tracer)      {}

func (p *transfer) Lineage(t spec.Tracer) {
	var name string
	if p.Pattern != nil {
		name = *p.Pattern
	}
	from := t.File("path", name, "")
	switch {
	case t.Given("to"):
		t.File("to", name, "").Copy(spec.Site{}, from, nil)
	case name != "" || p.Path != "":
		t.File("to_folder", cmp.Or(name, filepath.Base(string(p.Path))), "").Copy(spec.Site{}, from, nil)
	}
}

// traceBeside follows a file to the property `to`, or else to another name in its folder.
func traceBeside(t spec.Tracer, path spec.Path, name string) {
	switch {
	case t.Given("to"):
		t.File("to", "", "").Copy(spec.Site{}, t.File("path", "", ""), nil)
	case path != "" && name != "":
		t.File("path", filepath.Join("..", name), "").Copy(spec.Site{}, t.File("path", "", ""), nil)
	}
}

func (p *renameProperties) Lineage(t spec.Tracer) { traceBeside(t, p.Path, p.Name) }

func (p *gzipProperties) Lineage(t spec.Tracer) {
	traceBeside(t, p.Path, filepath.Base(string(p.Path))+".gz")
}

func (p *gunzipProperties) Lineage(t spec.Tracer) {
	traceBeside(t, p.Path, strings.TrimSuffix(filepath.Base(string(p.Path)), ".gz"))
}
