package fixedwidth

import (
	"fmt"

	"pkgflow/compiler/spec"
)

// locate finds each field by where it starts and how wide it is.
func (r *recordProperties) locate(file spec.Dataset) spec.Dataset {
	var start int64
	for _, column := range r.Columns {
		var width int64
		if column.Options.Width != nil {
			width = *column.Options.Width
		}
		start += column.Options.Skip
		file.Locate(column.Name, fmt.Sprintf("%d+%d", start, width))
		start += width
	}
	return file
}

func (p *sourceProperties) Lineage(t spec.Tracer) { p.Trace(t, p.locate(p.Dataset(t, "")), nil) }

func (p *destinationProperties) Lineage(t spec.Tracer) {
	file := p.locate(t.File("path", "", ""))
	file.WriteInput()
	file.Add()
}
