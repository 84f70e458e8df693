package ui

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"pkgflow/runtime/catalog"
)

const (
	databasesPerPage = 10
	tablesOnFirst    = 30
	entriesPerPage   = 200
	columnsInline    = 30
)

// entry is an item with its description and comment.
type entry struct {
	*item
	Description, Comment string
	// stored is the subject that the catalog has them under: a table keeps those that it got before
	// a scan told its schema or its spelling.
	stored catalog.Subject
	// Gone is set if only they are left of it.
	Gone bool
	// From and To are the nearest columns whose values a column has, and those that have its values.
	From, To neighbours
}

func bare(i *item) entry { return entry{item: i, stored: i.Subject} }

func (e *entry) take(from catalog.Entry) {
	if from.Description+from.Comment != "" && (e.Description+e.Comment == "" || from.Subject == e.Subject) {
		e.Description, e.Comment, e.stored = from.Description, from.Comment, from.Subject
	}
}

// FirstColumns are those that a table's row has room for.
func (e entry) FirstColumns() []*item { return e.Children[:min(columnsInline, len(e.Children))] }

// described returns a database and then its tables, or a table and then its columns.
func (s *Site) described(ctx context.Context, a *atlas, parent *item) ([]entry, error) {
	entries, places := []entry{bare(parent)}, map[catalog.Subject]int{parent.Subject: 0}
	for i, child := range parent.Children {
		entries, places[child.Subject] = append(entries, bare(child)), i+1
	}
	names := []string{parent.Table}
	for name, table := range parent.Parent.byName {
		if table == parent && parent.Table != "" && name != parent.Table {
			names = append(names, name)
		}
	}
	for _, name := range names {
		stored, err := s.catalog.Entries(ctx, parent.Database, name)
		if err != nil {
			return nil, err
		}
		for _, e := range stored {
			found, _ := a.find(e.Subject)
			if _, listed := places[found.Subject]; !listed {
				places[found.Subject], entries = len(entries), append(entries, entry{item: found, stored: e.Subject, Gone: true})
			}
			entries[places[found.Subject]].take(e)
		}
	}
	return entries, nil
}

type databaseView struct {
	Self   entry
	Tables []entry
	Hidden int64
}

func (s *Site) dataPage(r *http.Request) (p page, _ error) {
	a, err := s.atlas(r.Context())
	if err != nil {
		return p, err
	}
	var v struct {
		Databases []databaseView
		Left      []string
		Next      string
	}
	databases, next, err := paged(r, a.root.Children, databasesPerPage)
	v.Left, v.Next = a.left, next
	for _, database := range databases {
		entries, err := s.described(r.Context(), a, database)
		if err != nil {
			return p, err
		}
		tables, _ := cut(entries[1:], tablesOnFirst)
		v.Databases = append(v.Databases, databaseView{entries[0], tables, int64(len(entries) - 1 - len(tables))})
	}
	return page{Template: "data", Title: "Data", Tab: "data", Body: v}, err
}

type entryView struct {
	Self          entry
	Inside        []entry
	Traces        []traceView
	Next, Refusal string
	Saved         bool
}

// entryOf returns the entry that an address names, with what it holds.
func (s *Site) entryOf(r *http.Request) (a *atlas, v entryView, err error) {
	query := r.URL.Query()
	subject := catalog.Subject{Database: query.Get("database"), Table: query.Get("table"), Column: query.Get("column")}
	if subject.Database == "" || subject.Table == "" && subject.Column != "" {
		return nil, v, badRequest("the address must name a database, and a table if it names a column")
	}
	if a, err = s.atlas(r.Context()); err != nil {
		return nil, v, err
	}
	found, known := a.find(subject)
	parent := found
	if found.Column != "" {
		parent = found.Parent
	}
	entries, err := s.described(r.Context(), a, parent)
	if err != nil {
		return nil, v, err
	}
	at := slices.IndexFunc(entries, func(e entry) bool { return e.Subject == found.Subject })
	if at < 0 || !known && len(entries) == 1 && entries[0].Description+entries[0].Comment == "" {
		return nil, v, notFound("no scan, package or description in the catalog knows %s", found.Label())
	}
	v.Self = entries[at]
	if v.Self.Gone = !known; at == 0 {
		v.Inside, v.Next, err = paged(r, entries[1:], entriesPerPage)
	}
	return a, v, err
}

func (s *Site) entryPage(r *http.Request) (p page, _ error) {
	a, v, err := s.entryOf(r)
	if err != nil {
		return p, err
	}
	p = page{Template: "entry", Title: v.Self.Label(), Tab: "data"}
	if r.Method == http.MethodPost {
		// A browser sends a field's line breaks as CRLF.
		field := func(name, old string) string {
			if !r.PostForm.Has(name) {
				return old
			}
			return strings.ReplaceAll(r.PostForm.Get(name), "\r\n", "\n")
		}
		v.Self.Description, v.Self.Comment = field("description", v.Self.Description), field("comment", v.Self.Comment)
		err := s.catalog.Describe(r.Context(), v.Self.stored, v.Self.Description, v.Self.Comment)
		if v.Self.Gone && v.Self.Description+v.Self.Comment == "" {
			return page{Redirect: "/data"}, err
		} else if !errors.Is(err, catalog.ErrBadNote) {
			return page{Redirect: v.Self.Link() + "&saved"}, err
		}
		p.Status, v.Refusal = http.StatusBadRequest, err.Error() // the form comes back as it was typed
	}
	v.Saved = r.URL.Query().Has("saved")
	for i := range v.Inside {
		e := &v.Inside[i]
		e.From, e.To = a.nearest(e.item, false), a.nearest(e.item, true)
	}
	v.Traces = a.traces(v.Self.item)
	p.Body = v
	return p, nil
}

// searchEntries finds a text in descriptions and names, and in a column's name with its table's before it.
func (s *Site) searchEntries(ctx context.Context, text string) (found []entry, _ error) {
	a, err := s.atlas(ctx)
	if err != nil {
		return nil, err
	}
	places := map[catalog.Subject]int{}
	add := func(i *item) *entry {
		if _, listed := places[i.Subject]; !listed {
			places[i.Subject], found = len(found), append(found, bare(i))
		}
		return &found[places[i.Subject]]
	}
	folded := strings.ToLower(text)
	var near []*item
	var visit func(*item)
	visit = func(parent *item) {
		for _, i := range parent.Children {
			name := strings.ToLower(i.Name)
			label := name
			if strings.Contains(folded, ".") {
				label = strings.ToLower(i.Label())
			}
			if (name == folded || label == folded) && len(found) <= mostFound {
				add(i)
			} else if len(near) <= mostFound && (strings.Contains(name, folded) || strings.HasSuffix(label, "."+folded)) {
				near = append(near, i)
			}
			visit(i)
		}
	}
	visit(&a.root)
	stored, err := s.catalog.Search(ctx, text, mostFound+1)
	for _, e := range stored {
		i, known := a.find(e.Subject)
		listed := add(i)
		listed.Gone = !known
		listed.take(e)
	}
	for _, i := range near {
		add(i)
	}
	return found, err
}
