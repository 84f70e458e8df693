package ui

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"pkgflow/runtime/catalog"
	"pkgflow/runtime/event"
)

const (
	runsPerPage       = 50
	mostFailures      = 10
	packagesOnFirst   = 10
	failuresStayFresh = 24 * time.Hour
)

var (
	failures   = []catalog.Result{event.Failed, catalog.Interrupted, event.Cancelled}
	runResults = append([]catalog.Result{event.Succeeded, catalog.Running}, failures...)
)

func isFailure(result catalog.Result) bool { return slices.Contains(failures, result) }

// runList is a page of runs, with the address of the next.
type runList struct {
	Runs  []catalog.Run
	Older string
}

func (s *Site) listRuns(r *http.Request, filter catalog.Filter) (list runList, err error) {
	if filter.Before, err = number(r, "before"); err != nil {
		return list, err
	}
	filter.Limit = runsPerPage + 1
	runs, err := s.catalog.Runs(r.Context(), filter)
	runs, more := cut(runs, runsPerPage)
	if list.Runs = runs; more {
		list.Older = linkWith(r, "before", runs[len(runs)-1].Lineage)
	}
	return list, err
}

type runsView struct {
	runList
	Names                      []string
	Results                    []catalog.Result
	Package, Version, From, To string
	Result                     catalog.Result
	// Overview is nil once the list is filtered or paged.
	Overview *overview
}

type overview struct {
	Failures     []failure
	MoreFailures bool
	Packages     []packageRow
	// Counts tells how the latest runs of all packages stand.
	Counts map[catalog.Result]int
	Hidden int64
}

type failure struct {
	catalog.Run
	// Mended is set if the package's latest run has succeeded.
	Mended bool
}

func (s *Site) runsPage(r *http.Request) (p page, err error) {
	v := runsView{Results: runResults, Package: r.FormValue("package"), Version: r.FormValue("version"), From: r.FormValue("from"), To: r.FormValue("to")}
	filter := catalog.Filter{Package: v.Package, Version: v.Version}
	if v.Result, err = choice(r, "result", runResults); err != nil {
		return p, err
	} else if v.Result != "" {
		filter.Results = []catalog.Result{v.Result}
	}
	if filter.Since, err = day("from", v.From, 0); err != nil {
		return p, err
	}
	if filter.Until, err = day("to", v.To, 1); err != nil {
		return p, err
	}
	if v.runList, err = s.listRuns(r, filter); err != nil {
		return p, err
	}
	latest, err := s.catalog.Latest(r.Context())
	if err != nil {
		return p, err
	}
	for _, run := range latest {
		v.Names = append(v.Names, run.Package)
	}
	if r.URL.RawQuery == "" && len(latest) > 0 {
		v.Overview, err = s.overview(r.Context(), latest)
	}
	return page{Template: "runs", Title: "Runs", Tab: "runs", Refresh: refreshFor(append(latest, v.Runs...)), Body: v}, err
}

// day returns the midnight in UTC that is so many days after a date, or no time for no date.
func day(name, date string, later int) (time.Time, error) {
	if date == "" {
		return time.Time{}, nil
	}
	midnight, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return midnight, badRequest("%s is %q; give a date, as in 2025-03-04", name, date)
	}
	return midnight.AddDate(0, 0, later), nil
}

func refreshFor(runs []catalog.Run) int {
	if slices.ContainsFunc(runs, func(r catalog.Run) bool { return r.Result == catalog.Running }) {
		return whileRunning
	}
	return whileIdle
}

// overview puts first the failures that no later run has followed, however old, and then the last day's.
func (s *Site) overview(ctx context.Context, latest []catalog.Run) (*overview, error) {
	o := &overview{Counts: map[catalog.Result]int{}}
	latest = slices.Clone(latest)
	slices.SortFunc(latest, func(a, b catalog.Run) int { return cmp.Compare(b.Lineage, a.Lineage) })
	last := map[string]catalog.Run{}
	for _, run := range latest {
		last[run.Package] = run
		if o.Counts[run.Result]++; isFailure(run.Result) {
			o.Failures = append(o.Failures, failure{Run: run})
		}
	}
	recent, err := s.catalog.Runs(ctx, catalog.Filter{Results: failures, Limit: mostFailures + 1})
	if err != nil {
		return nil, err
	}
	for _, run := range recent {
		if run.Lineage != last[run.Package].Lineage && time.Since(run.Started) < failuresStayFresh {
			o.Failures = append(o.Failures, failure{run, last[run.Package].Result == event.Succeeded})
		}
	}
	o.Failures, o.MoreFailures = cut(o.Failures, mostFailures)
	shown, _ := cut(latest, packagesOnFirst)
	o.Hidden = int64(len(latest) - len(shown))
	for _, run := range shown {
		o.Packages = append(o.Packages, packageRow{Name: run.Package, Latest: &run})
	}
	return o, s.addTrends(ctx, o.Packages)
}
