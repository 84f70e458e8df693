// Package report composes what pkgrun tells of past runs. Each report is its own JSON, and has a text.
package report

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"pkgflow/cmd/internal/console"
	"pkgflow/runtime/catalog"
)

// Report is one answer.
type Report interface{ Text() string }

// Find returns the run with an id or a lineage number or, byPackage, a package's latest.
func Find(ctx context.Context, store *catalog.Catalog, name string, byPackage bool) (catalog.Run, error) {
	r, err := store.Run(ctx, name)
	if !errors.Is(err, catalog.ErrNotFound) {
		return r, err
	}
	if byPackage && name != "" {
		if latest, err := store.Runs(ctx, catalog.Filter{Package: name, Limit: 1}); err != nil || len(latest) > 0 {
			return append(latest, r)[0], err
		}
	}
	if byPackage && strings.HasSuffix(name, ".pkg") {
		return r, fmt.Errorf("%w; in place of the file, give the name on its `package` line, as `pkgrun history` lists it", err)
	}
	return r, fmt.Errorf("%w; it may be in another state store, or have been pruned; `pkgrun history` lists those here", err)
}

// page is text in which runs of rows line up. Every cell is escaped.
type page struct {
	text strings.Builder
	rows *tabwriter.Writer
}

func (p *page) row(cells ...string) {
	if p.rows == nil {
		p.rows = tabwriter.NewWriter(&p.text, 0, 0, 2, ' ', 0)
	}
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(console.Escape(cell), "\t", `\t`)
	}
	fmt.Fprintln(p.rows, strings.Join(cells, "\t"))
}

// line ends the rows above it.
func (p *page) line(format string, args ...any) {
	p.endRows()
	p.text.WriteString(console.Escape(fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) endRows() {
	if p.rows != nil {
		_ = p.rows.Flush() // into memory
	}
}

func (p *page) String() string {
	p.endRows()
	var trimmed strings.Builder
	for line := range strings.Lines(p.text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

func moment(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func took(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return console.Brief(d)
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Pruned says what pruning did, and what the stored rule is.
func Pruned(removed int, dryRun bool, stored catalog.Retention) string {
	text := "removed "
	if dryRun {
		text = "would remove "
	}
	var limits []string
	if day := 24 * time.Hour; stored.Age%day != 0 {
		limits = append(limits, "ended over "+stored.Age.String()+" ago")
	} else if stored.Age > 0 {
		limits = append(limits, "ended over "+console.Counted(int64(stored.Age/day), "day")+" ago")
	}
	if stored.Count > 0 {
		limits = append(limits, "are not among its latest "+console.Grouped(int64(stored.Count)))
	}
	if text += console.Counted(int64(removed), "run") + "\n"; len(limits) == 0 {
		return text + "no rule is stored, so runs stay until they are pruned\n"
	}
	return text + "each run removes those of its package that " + strings.Join(limits, " or ") + "\n"
}
