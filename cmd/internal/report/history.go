package report

import (
	"context"
	"strconv"
	"strings"

	"pkgflow/cmd/internal/console"
	"pkgflow/runtime/catalog"
	"pkgflow/runtime/event"
)

type history []catalog.Run

// HistoryOf lists runs.
func HistoryOf(ctx context.Context, store *catalog.Catalog, filter catalog.Filter) (Report, error) {
	runs, err := store.Runs(ctx, filter)
	return history(orEmpty(runs)), err
}

func (h history) Text() string {
	var p page
	p.row("RUN", "LINEAGE", "PACKAGE", "RESULT", "STARTED", "TOOK", "READ", "WRITTEN", "ERROR")
	for _, r := range h {
		failure := ""
		if r.Result != event.Succeeded {
			failure = opening(r.Error)
		}
		p.row(r.ID, strconv.FormatInt(r.Lineage, 10), r.Package, string(r.Result), moment(r.Started), took(r.Duration),
			console.Grouped(r.RowsRead), console.Grouped(r.RowsWritten), failure)
	}
	return p.String()
}

// opening is as much of a message as fits a table.
func opening(message string) string {
	const longest = 70
	line, _, more := strings.Cut(message, "\n")
	if letters := []rune(line); len(letters) > longest {
		line, more = string(letters[:longest-1]), true
	}
	if more {
		line += "…"
	}
	return line
}
