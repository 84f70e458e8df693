package ui

import (
	"fmt"
	"slices"
	"strconv"

	"pkgflow/cmd/internal/lineage"
	"pkgflow/compiler/spec"
)

const (
	mostNearest = 6
	mostReached = 200
)

// traceView is a column's lineage in one direction.
type traceView struct {
	Forward bool
	Rows    []traceRow
	Omitted int64
	Figure  figure
}

// traceRow is a column, or else a parameter, an expression or something unknown with its place.
type traceRow struct {
	*lineage.Node
	Column *item
	Roles  []spec.Role
	Source string
}

func (a *atlas) traces(column *item) (views []traceView) {
	for _, n := range column.nodes {
		views = append(views, a.view(a.graph.Upstream(n), len(views)), a.view(a.graph.Downstream(n), len(views)+1))
	}
	return views
}

func (a *atlas) view(t *lineage.Trace, number int) traceView {
	v := traceView{Forward: t.Forward}
	reached := slices.Clone(t.Reached)
	slices.SortStableFunc(reached, func(x, y lineage.Reach) int { return lastIf(!x.Roles[0].Direct()) - lastIf(!y.Roles[0].Direct()) })
	var warnings []lineage.Reach
	for _, w := range t.Warnings {
		warnings = append(warnings, lineage.Reach{Node: w.Unknown, Roles: []spec.Role{spec.Possible}})
	}
	reached = append(reached, warnings...)
	shown, _ := cut(reached, mostReached)
	v.Omitted = int64(len(reached) - len(shown))
	for _, r := range shown {
		row := traceRow{Node: r.Node, Roles: r.Roles, Source: a.sourceLink(r.Place.Package, r.Place.File, r.Place.Line)}
		if r.Kind == lineage.Column {
			row.Column = a.columnOf(r.Node)
		}
		v.Rows = append(v.Rows, row)
	}
	v.Figure = figure{ID: fmt.Sprint("trace-", number), Title: "On the way"}
	if len(t.Nodes) > 4*mostBoxes {
		v.Figure.Refusal = "the trace is too large for a picture"
	} else if len(t.Edges)+len(t.Warnings) > 0 {
		v.Figure = figureOf(v.Figure.ID, v.Figure.Title, t.Picture(), func(data map[string]string) string {
			if table := a.tables[a.graph.Dataset(data["dataset"])]; table != nil && table.child(data["column"]) != nil {
				return table.child(data["column"]).Link()
			}
			line, _ := strconv.Atoi(data["line"]) // lineage wrote it
			return a.sourceLink(data["package"], data["file"], line)
		})
	}
	return v
}

// neighbours are the first columns in one direction.
type neighbours struct {
	Columns []*item
	// More is set if some are left out, and Unknown if the way leads through what cannot be traced.
	More, Unknown bool
}

// nearest returns the first columns whose values make a column's or, forward, are made of them.
func (a *atlas) nearest(column *item, forward bool) (found neighbours) {
	waiting, seen := slices.Clone(column.nodes), map[*lineage.Node]bool{}
	way := lineage.Trace{Forward: forward}
	for i := 0; i < len(waiting) && len(found.Columns) <= mostNearest; i++ {
		for _, e := range way.Next(waiting[i]) {
			next := e.From
			if forward {
				next = e.To
			}
			switch {
			case seen[next] || !e.Role.Direct() && e.Role != spec.Possible:
				continue
			case next.Kind == lineage.Unknown || e.Role == spec.Possible:
				found.Unknown = true
				continue
			case next.Kind == lineage.Column:
				found.Columns = append(found.Columns, a.columnOf(next))
			default:
				waiting = append(waiting, next)
			}
			seen[next] = true
		}
	}
	found.Columns, found.More = cut(found.Columns, mostNearest)
	return found
}
