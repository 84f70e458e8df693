package ui

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"pkgflow/cmd/internal/graph"
	"pkgflow/compiler/bundle"
	"pkgflow/compiler/ir"
	"pkgflow/runtime/catalog"
)

// source is a stored version, decoded.
type source struct {
	*bundle.Bundle
	hash string

	parsing sync.Mutex
	written func(ir.Pos) string
}

func (s *Site) source(ctx context.Context, hash string) (*source, error) {
	return remembered(s.sources, hash, func() (*source, error) {
		b, err := s.catalog.Source(ctx, hash)
		src := &source{Bundle: b, hash: hash}
		src.written = graph.Sources(src.read)
		return src, err
	})
}

func (s *source) read(file string) ([]byte, error) {
	if text, ok := s.Files[file]; ok {
		return text, nil
	}
	return nil, fs.ErrNotExist
}

func (s *source) root() *ir.Step { return s.Packages[s.Main].Root }

// find returns the step with a path, or nil.
func (s *source) find(path string) (found *ir.Step) {
	s.root().Walk(func(step *ir.Step) {
		if step.Path == path {
			found = step
		}
	})
	return found
}

func (s *source) expressionAt(pos ir.Pos) string {
	s.parsing.Lock()
	defer s.parsing.Unlock()
	return s.written(pos)
}

// names lists the files, with the package's own first.
func (s *source) names() []string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Files)), func(name string) bool { return name == s.Main })
	return append([]string{s.Main}, others...)
}

type versionView struct {
	catalog.Version
	Files       []string
	Shown, Next string
	Lines       []sourceLine
	Figure      figure
}

func (s *Site) versionPage(r *http.Request) (p page, err error) {
	var v versionView
	if v.Version, err = s.catalog.Version(r.Context(), r.PathValue("hash")); err != nil {
		return p, err
	}
	src, err := s.source(r.Context(), v.Hash)
	if err != nil {
		return p, err
	}
	v.Files, v.Shown = src.names(), cmp.Or(r.FormValue("file"), src.Main)
	if !slices.Contains(v.Files, v.Shown) {
		return p, notFound("this version has no file %s", v.Shown)
	}
	v.Lines, v.Next, err = paged(r, listing(v.Shown, src.Files[v.Shown]), mostSourceLines)
	v.Figure = figureOf("graph", "Control flow and dataflows", graph.Draw(src.root(), graph.Options{Written: src.expressionAt}),
		func(data map[string]string) string {
			line, _ := strconv.Atoi(data["line"]) // graph wrote it
			return sourceLink(v.Hash, data["file"], line)
		})
	return page{Template: "version", Title: fmt.Sprintf("%s, version %d", v.Package, v.Number), Tab: "packages", Body: v}, err
}

type diffView struct {
	From, To catalog.Version
	Others   []catalog.Version
	Files    []fileChange
}

type fileChange struct {
	Name, Fate string
	Lines      []sourceLine
	// Omitted counts the lines that the page has no room for.
	Omitted int64
}

func (s *Site) diffPage(r *http.Request) (p page, err error) {
	ctx := r.Context()
	var v diffView
	if v.To, err = s.catalog.Version(ctx, r.PathValue("hash")); err != nil {
		return p, err
	}
	all, err := s.catalog.Versions(ctx, v.To.Package)
	if err != nil {
		return p, err
	}
	at := slices.IndexFunc(all, func(other catalog.Version) bool { return other.Hash == v.To.Hash })
	if at < 0 {
		return p, notFound("this version has just been pruned")
	}
	from := cmp.Or(r.FormValue("from"), all[min(at+1, len(all)-1)].Hash)
	if v.From, err = s.catalog.Version(ctx, from); err != nil {
		return p, err
	}
	v.Others, _ = cut(all[max(0, at-mostVersions/2):], mostVersions)
	before, err := s.source(ctx, v.From.Hash)
	if err != nil {
		return p, err
	}
	after, err := s.source(ctx, v.To.Hash)
	if err != nil {
		return p, err
	}
	v.Files = compare(before, after)
	return page{Template: "diff", Title: fmt.Sprintf("%s, changes in version %d", v.To.Package, v.To.Number), Tab: "packages", Body: v}, nil
}

func compare(before, after *source) (files []fileChange) {
	names := after.names()
	for _, name := range before.names() {
		if _, kept := after.Files[name]; !kept {
			names = append(names, name)
		}
	}
	room := mostSourceLines
	for _, name := range names {
		old, was := before.Files[name]
		text, is := after.Files[name]
		all := changes(old, text)
		change := fileChange{Name: name, Fate: "changed"}
		switch {
		case !was:
			change.Fate = "added"
		case !is:
			change.Fate = "removed"
		case len(all) == 0:
			continue
		}
		change.Lines, _ = cut(all, room)
		change.Omitted, room = int64(len(all)-len(change.Lines)), room-len(change.Lines)
		files = append(files, change)
	}
	return files
}
