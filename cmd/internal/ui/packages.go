package ui

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"pkgflow/cmd/internal/console"
	"pkgflow/runtime/catalog"
)

const (
	packagesPerPage = 50
	mostVersions    = 100
	smallTrend      = 20
	largeTrend      = 60
)

// packageRow has no Latest if the package has run only as a child.
type packageRow struct {
	Name    string
	Latest  *catalog.Run
	Version catalog.Version
	Trend   trend
}

// trend is a package's latest runs, as two charts.
type trend struct {
	Time, Rows  chart
	First, Last time.Time
}

type chart struct {
	Name, Highest string
	Slots         int
	Bars          []trendBar
}

// trendBar stands in a slot 10 wide and 100 high.
type trendBar struct {
	X, Y, Height int
	Result       catalog.Result
	Lineage      int64
	Tip          string
}

func (c chart) Width() int { return 10 * c.Slots }

// trendOf takes runs with the newest first, and draws that one at the right.
func trendOf(runs []catalog.Run, slots int) (t trend) {
	if len(runs) == 0 {
		return t
	}
	draw := func(name string, value func(catalog.Run) int64, spell func(int64) string) chart {
		var highest int64
		for _, r := range runs {
			highest = max(highest, value(r))
		}
		c := chart{Name: name, Highest: spell(highest), Slots: slots}
		for i, r := range slices.Backward(runs) {
			height := max(6, int(100*float64(value(r))/float64(max(highest, 1))))
			c.Bars = append(c.Bars, trendBar{
				10*(slots-1-i) + 1, 100 - height, height, r.Result, r.Lineage,
				fmt.Sprintf("Run %d, %s: %s, %s", r.Lineage, moment(r.Started), r.Result, spell(value(r))),
			})
		}
		return c
	}
	return trend{
		Time:  draw("Time", func(r catalog.Run) int64 { return int64(took(r)) }, func(n int64) string { return console.Brief(time.Duration(n)) }),
		Rows:  draw("Rows written", func(r catalog.Run) int64 { return r.RowsWritten }, func(n int64) string { return console.Counted(n, "row") }),
		First: runs[len(runs)-1].Started, Last: runs[0].Started,
	}
}

func (s *Site) addTrends(ctx context.Context, rows []packageRow) error {
	for i := range rows {
		runs, err := s.catalog.Runs(ctx, catalog.Filter{Package: rows[i].Name, Limit: smallTrend})
		if err != nil {
			return err
		}
		rows[i].Trend = trendOf(runs, smallTrend)
	}
	return nil
}

// packages returns all that have run, by name.
func (s *Site) packages(ctx context.Context) ([]packageRow, error) {
	latest, err := s.catalog.Latest(ctx)
	if err != nil {
		return nil, err
	}
	current, err := s.catalog.Current(ctx)
	byName := map[string]packageRow{}
	for _, v := range current {
		byName[v.Package] = packageRow{Name: v.Package, Version: v}
	}
	for _, run := range latest {
		byName[run.Package] = packageRow{Name: run.Package, Latest: &run, Version: byName[run.Package].Version}
	}
	var rows []packageRow
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		rows = append(rows, byName[name])
	}
	return rows, err
}

// paged returns the part of a list that the address asks for with `after`, and the address of the next part.
func paged[T any](r *http.Request, list []T, size int) (part []T, next string, _ error) {
	after, err := number(r, "after")
	part, more := cut(list[min(after, int64(len(list))):], size)
	if more {
		next = linkWith(r, "after", after+int64(size))
	}
	return part, next, err
}

func (s *Site) packagesPage(r *http.Request) (page, error) {
	var v struct {
		Packages []packageRow
		Next     string
	}
	all, err := s.packages(r.Context())
	if err == nil {
		v.Packages, v.Next, err = paged(r, all, packagesPerPage)
	}
	if err == nil {
		err = s.addTrends(r.Context(), v.Packages)
	}
	return page{Template: "packages", Title: "Packages", Tab: "packages", Refresh: whileIdle, Body: v}, err
}

type packageView struct {
	runList
	Name     string
	Trend    trend
	Versions []catalog.Version
	// Oldest is the hash of the version that has none before it.
	Oldest, Next string
	// Child is set if the runs are those of the packages that called it.
	Child bool
}

func (s *Site) packagePage(r *http.Request) (p page, err error) {
	v := packageView{Name: r.PathValue("name")}
	filter := catalog.Filter{Package: v.Name, Limit: largeTrend}
	versions, err := s.catalog.Versions(r.Context(), v.Name)
	if err != nil {
		return p, err
	}
	runs, err := s.catalog.Runs(r.Context(), filter)
	if err != nil {
		return p, err
	}
	if len(versions) > 0 {
		v.Oldest = versions[len(versions)-1].Hash
		if v.Child = len(runs) == 0; v.Child {
			filter = catalog.Filter{Version: versions[0].Hash}
		}
	} else if len(runs) == 0 {
		return p, notFound("the catalog has no package %s", v.Name)
	}
	v.Trend = trendOf(runs, max(smallTrend, len(runs)))
	if v.Versions, v.Next, err = paged(r, versions, mostVersions); err == nil {
		v.runList, err = s.listRuns(r, filter)
	}
	return page{Template: "package", Title: v.Name, Tab: "packages", Refresh: refreshFor(runs), Body: v}, err
}
