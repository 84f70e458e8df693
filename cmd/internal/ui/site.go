package ui

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/catalog"
)

// Site is the pages over one catalog.
type Site struct {
	catalog  *catalog.Catalog
	kinds    *spec.Catalog
	complain func(error)

	sources *lru.Cache[string, *source]
	steps   *lru.Cache[endedRun, []catalog.Step]

	charting sync.Mutex
	charted  *atlas
}

// NewSite returns the pages. The kinds tell column lineage what the stored packages do.
func NewSite(c *catalog.Catalog, kinds *spec.Catalog) *Site {
	s := &Site{catalog: c, kinds: kinds}
	// New refuses only a size below 1.
	s.sources, _ = lru.New[string, *source](64)
	s.steps, _ = lru.New[endedRun, []catalog.Step](16)
	return s
}

func (s *Site) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, build := range map[string]builder{
		"GET /{$}":                  s.runsPage,
		"GET /runs/{run}":           s.runPage,
		"GET /runs/{run}/step":      s.stepPage,
		"GET /runs/{run}/log":       s.logPage,
		"GET /packages":             s.packagesPage,
		"GET /packages/{name}":      s.packagePage,
		"GET /versions/{hash}":      s.versionPage,
		"GET /versions/{hash}/diff": s.diffPage,
		"GET /data":                 s.dataPage,
		"GET /data/entry":           s.entryPage,
		"POST /data/entry":          s.entryPage,
		"GET /search":               s.searchPage,
		"GET /": func(*http.Request) (page, error) {
			return page{}, refusal{http.StatusNotFound, "there is no page at this address"}
		},
	} {
		mux.Handle(pattern, s.handler(build))
	}
	return mux
}

type builder func(*http.Request) (page, error)

// refusal is the visitor's mistake, with the status that tells it.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func badRequest(format string, args ...any) error {
	return refusal{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

func notFound(format string, args ...any) error {
	return refusal{http.StatusNotFound, fmt.Sprintf(format, args...)}
}

func (s *Site) handler(build builder) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, err := page{}, checkText(r)
		if err == nil {
			p, err = build(r)
		}
		if err != nil {
			p = s.errorPage(r, err)
		}
		if p.Redirect != "" {
			http.Redirect(w, r, p.Redirect, http.StatusSeeOther)
		} else if err := render(w, p); err != nil {
			s.complain(fmt.Errorf("%s: %w", r.URL.Path, err))
		}
	}
}

// checkText reads the request's values, and refuses what no name or text in the catalog can be.
func checkText(r *http.Request) error {
	err := r.ParseForm()
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the form has more than %d bytes; go back and shorten it", mostBodyBytes)}
	}
	if err != nil {
		return badRequest("the request cannot be read: %v", err)
	}
	texts := []string{r.URL.Path}
	for _, values := range r.Form {
		texts = append(texts, values...)
	}
	for _, text := range texts {
		if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			return badRequest("the request has text that is not UTF-8, or a zero byte")
		}
	}
	return nil
}

func (s *Site) errorPage(r *http.Request, err error) page {
	status := http.StatusInternalServerError
	switch refused, ok := errors.AsType[refusal](err); {
	case ok:
		status = refused.status
	case errors.Is(err, catalog.ErrNotFound):
		status = http.StatusNotFound
	case !errors.Is(r.Context().Err(), context.Canceled):
		s.complain(fmt.Errorf("%s: %w", r.URL.Path, err))
	}
	return page{Template: "error", Title: http.StatusText(status), Status: status, Body: err.Error()}
}

// number reads a count from the address. One that is left out is 0.
func number(r *http.Request, name string) (int64, error) {
	text := r.FormValue(name)
	n, err := strconv.ParseUint(text, 10, 62)
	if err != nil && text != "" {
		return 0, badRequest("%s is %q; give a whole number", name, text)
	}
	return int64(n), nil
}

// choice reads one of some words from the address, or nothing.
func choice[T ~string](r *http.Request, name string, words []T) (T, error) {
	word := T(r.FormValue(name))
	if word != "" && !slices.Contains(words, word) {
		return "", badRequest("%s is %q; give one of %q", name, word, words)
	}
	return word, nil
}

// cut keeps the first items of a list, and tells whether it had more.
func cut[T any](list []T, most int) (kept []T, more bool) {
	return list[:min(most, len(list))], len(list) > most
}

// remembered returns what a cache has for a key, or else computes and keeps it.
func remembered[K comparable, V any](cache *lru.Cache[K, V], key K, compute func() (V, error)) (V, error) {
	if value, ok := cache.Get(key); ok {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		cache.Add(key, value)
	}
	return value, err
}
