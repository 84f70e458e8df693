package ui

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"pkgflow/runtime/catalog"
)

const (
	mostFound      = 50
	mostQueryBytes = 800
)

type searchView struct {
	Query    string
	Packages []packageRow
	Entries  []entry
	Datasets []catalog.Dataset
	// More is set if some list was cut.
	More bool
}

func (s *Site) searchPage(r *http.Request) (p page, err error) {
	ctx := r.Context()
	v := searchView{Query: strings.TrimSpace(r.FormValue("q"))}
	if v.Query == "" {
		return page{Redirect: "/"}, nil
	}
	if len(v.Query) > mostQueryBytes {
		return p, badRequest("the search has %d bytes, and may have %d; shorten it", len(v.Query), mostQueryBytes)
	}
	// A number may also be part of a name, so quotes keep it from being taken for a run.
	if run, err := s.catalog.Run(ctx, strings.TrimPrefix(v.Query, "#")); err == nil {
		return page{Redirect: runLink(run.Lineage)}, nil
	} else if !errors.Is(err, catalog.ErrNotFound) {
		return p, err
	}
	text := v.Query
	if len(text) > 2 && text[0] == '"' && strings.IndexByte(text[1:], '"') == len(text)-2 {
		text = text[1 : len(text)-1]
	}
	if v.Packages, err = s.packages(ctx); err != nil {
		return p, err
	}
	v.Packages = slices.DeleteFunc(v.Packages, func(row packageRow) bool { return !containsFold(row.Name, text) })
	if v.Entries, err = s.searchEntries(ctx, text); err != nil {
		return p, err
	}
	if v.Datasets, err = s.searchDatasets(r, text); err != nil {
		return p, err
	}
	v.More = max(len(v.Packages), len(v.Entries), len(v.Datasets)) > mostFound
	v.Packages, _ = cut(v.Packages, mostFound)
	v.Entries, _ = cut(v.Entries, mostFound)
	v.Datasets, _ = cut(v.Datasets, mostFound)
	return page{Template: "search", Title: v.Query, Query: v.Query, Body: v}, s.addTrends(ctx, v.Packages)
}

// searchDatasets also takes a whole path, or a table's name with its schema: the catalog knows only the last part.
func (s *Site) searchDatasets(r *http.Request, text string) ([]catalog.Dataset, error) {
	found, err := s.catalog.DatasetsNamed(r.Context(), text, true, mostFound+1)
	for _, separators := range []string{`/\`, "."} {
		if at := strings.LastIndexAny(text, separators); err == nil && len(found) == 0 && at >= 0 {
			found, err = s.catalog.DatasetsNamed(r.Context(), text[at+1:], false, 20*mostFound)
			found = slices.DeleteFunc(found, func(d catalog.Dataset) bool { return !containsFold(d.Name, text) })
		}
	}
	return found, err
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
