package loading

import (
	"fmt"
	"slices"
	"sort"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

const rejectedRow = "the database rejected the row: "

// maxRuns keeps memory flat. A file's rows are one run, unless some are left out or span lines.
const maxRuns = 1 << 19

// places remembers where numbered rows were read, for an error that comes after they have gone.
type places struct{ runs []run }

// run is rows whose numbers and lines rise together.
type run struct {
	first, rows, line int64
	file              string
}

// add gives rising numbers, from first, to some cells of a batch that has this origin, or nil.
func (p *places) add(first int64, origin *vec.Origin, cells []int32) {
	if origin == nil {
		return
	}
	for k, i := range cells {
		number, line := first+int64(k), origin.Lines[i]
		if n := len(p.runs); n > 0 {
			if last := &p.runs[n-1]; last.first+last.rows == number && last.line+last.rows == line && last.file == origin.File {
				last.rows++
				continue
			}
		}
		if len(p.runs) == maxRuns {
			p.runs = slices.Delete(p.runs, 0, maxRuns/2)
		}
		p.runs = append(p.runs, run{number, 1, line, origin.File})
	}
}

// of returns a row's place, such as "sales.csv line 7", or "" if it is not known.
func (p *places) of(c plugin.Context, row int64) string {
	at := sort.Search(len(p.runs), func(i int) bool { return p.runs[i].first+p.runs[i].rows > row })
	if at == len(p.runs) || p.runs[at].first > row {
		return ""
	}
	r := p.runs[at]
	line := r.line + row - r.first
	if r.file == "" {
		return fmt.Sprintf("row %d", line)
	}
	return fmt.Sprintf("%s line %d", c.Show(spec.Path(r.file)), line)
}

// rejection words a database's refusal of a row as the dataflow does any bad row.
func (p *places) rejection(c plugin.Context, table string, row int64, refusal *dialect.Error) error {
	place := p.of(c, row)
	if place == "" {
		return plugin.Errorf(vec.CodeRejected, "table %s: the database rejected a row: %w; read the destination's .errors to find it", table, refusal)
	}
	if refusal.Column != "" {
		place += ", column " + refusal.Column
	}
	return plugin.Errorf(vec.CodeRejected, "%s: "+rejectedRow+"%w", place, refusal)
}
