package report

import (
	"context"
	"errors"
	"strings"

	"pkgflow/cmd/internal/console"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/event"
)

type origin struct {
	heading
	Read    []catalog.Dataset `json:"read"`
	Written []catalog.Dataset `json:"written"`
	// Hidden has the steps whose SQL touches what it does not name.
	Hidden []catalog.Dataset `json:"hidden"`
}

// OriginOf says where a run's rows came from.
func OriginOf(ctx context.Context, store *catalog.Catalog, r catalog.Run) (Report, error) {
	h, noHeading := headingOf(ctx, store, r)
	datasets, err := store.Datasets(ctx, r, 0)
	o := origin{h, []catalog.Dataset{}, []catalog.Dataset{}, []catalog.Dataset{}}
	seen := map[catalog.Dataset]bool{} // a resumed run reads some again
	for _, d := range datasets {
		switch {
		case seen[d]:
		case d.Kind == event.Hidden:
			o.Hidden = append(o.Hidden, d)
		case d.Written:
			o.Written = append(o.Written, d)
		default:
			o.Read = append(o.Read, d)
		}
		seen[d] = true
	}
	return o, errors.Join(noHeading, err)
}

func (o origin) Text() string {
	var p page
	o.write(&p)
	if len(o.Processes) == 0 {
		p.line("")
		p.line(unrecorded)
	}
	o.list(&p, "READ", o.Read)
	o.list(&p, "WROTE", o.Written)
	for i, d := range o.Hidden {
		if i == 0 {
			p.line("")
		}
		p.line("The SQL of %s may touch more on %s: it calls a procedure or a function, or builds SQL.", o.user(d), d.Connection)
	}
	return p.String()
}

const unrecorded = "The catalog has no details of this run: a release without one ran it, or its process died at once."

func (o origin) user(d catalog.Dataset) string {
	return strings.TrimSuffix(o.stepName(d.Step)+"/"+d.Component, "/")
}

func (o origin) list(p *page, title string, datasets []catalog.Dataset) {
	if len(datasets) == 0 {
		return
	}
	p.line("")
	p.row(title, "NAME", "BY", "DETAIL")
	for _, d := range datasets {
		detail := ""
		if d.Kind == event.Table {
			detail = "on " + d.Connection + ", " + d.Database
		} else if !d.Modified.IsZero() {
			detail = console.Grouped(d.Size) + " bytes, modified " + moment(d.Modified)
		}
		p.row(string(d.Kind), d.Name, o.user(d), detail)
	}
}
