package lineageview

import (
	"cmp"
	"slices"
	"strings"

	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/lineage"
	"pkgflow/compiler/spec"
)

// deepest is the indent past which a branch is continued below, so that a long chain stays readable.
const deepest = 24

// tree prints a graph, in which each node's branches show once.
type tree struct {
	View
	*lineage.Trace
	out strings.Builder
	// shown has the nodes whose branches are printed.
	shown map[*lineage.Node]bool
	// passed has, for each node of rows, the one below which its branches are.
	passed map[*lineage.Node]*lineage.Node
	later  []*lineage.Node
}

// branch is a node that hangs below another, with its roles there.
type branch struct {
	*lineage.Node
	roles []spec.Role
}

// Text prints a trace as a tree and a summary; or the whole graph, each written column back to
// the columns that its step reads.
func (v View) Text(trace *lineage.Trace) string {
	t := &tree{View: v, Trace: trace, shown: map[*lineage.Node]bool{}, passed: map[*lineage.Node]*lineage.Node{}}
	if t.Start == nil {
		t.everyColumn()
	} else {
		t.print(branch{Node: t.Start}, nil, 0)
		t.continueBelow()
		t.summary()
	}
	if notes := v.notes(trace); len(notes)+len(t.Warnings) > 0 {
		t.line(0, "")
		for _, warning := range t.Warnings {
			t.line(0, v.Warning(warning, t.Forward))
		}
		for _, note := range notes {
			t.line(0, "note: "+note)
		}
	}
	return strings.TrimLeft(t.out.String(), "\n")
}

func (t *tree) line(depth int, text string) {
	t.out.WriteString(strings.Repeat("  ", depth) + console.Escape(text) + "\n")
}

func (t *tree) continueBelow() {
	for len(t.later) > 0 {
		n := t.later[0]
		t.later = t.later[1:]
		t.line(0, "")
		t.line(0, t.describe(n)+", continued")
		t.below(n, 1)
	}
}

func (t *tree) everyColumn() {
	for _, d := range datasetsOf(t.Trace) {
		t.shown = map[*lineage.Node]bool{}
		for _, column := range d.Columns {
			if len(column.In) == 0 {
				continue
			}
			t.passed = map[*lineage.Node]*lineage.Node{}
			t.line(0, "")
			t.line(0, t.Column(column))
			t.below(column, 1)
			t.continueBelow()
		}
	}
	if t.out.Len() == 0 {
		t.line(0, "These packages name no column that they write.")
	}
}

// fork is what hangs below a node, past the nodes that only gather conditions.
type fork struct {
	// branches has values first.
	branches []branch
	// behind has the rows of the datasets that are read, which their writers chose.
	behind []*lineage.Node
	// repeats is set if some are left out, since they are behind rows that were passed before.
	repeats bool
}

func (t *tree) fork(from *lineage.Node) (f fork) {
	at := map[*lineage.Node]int{}
	var gather func(n *lineage.Node, so spec.Role)
	gather = func(n *lineage.Node, so spec.Role) {
		for _, e := range t.Next(n) {
			next, role := e.From, e.Role.Then(so)
			if t.Forward {
				next, role = e.To, so.Then(e.Role)
			}
			switch rows := next.Kind == lineage.Rows; {
			case rows && len(t.Next(next)) == 0:
			case rows && next.Dataset == nil && t.passed[next] != nil:
				f.repeats = f.repeats || t.passed[next] != from
			case rows && next.Dataset == nil:
				t.passed[next] = from
				gather(next, role)
			case rows && !t.Forward:
				f.behind = append(f.behind, next)
			default:
				if _, known := at[next]; !known {
					at[next], f.branches = len(f.branches), append(f.branches, branch{Node: next})
				}
				if b := &f.branches[at[next]]; !slices.Contains(b.roles, role) {
					b.roles = append(b.roles, role)
				}
			}
		}
	}
	gather(from, spec.Identity)
	rank := func(b branch) int {
		if slices.ContainsFunc(b.roles, spec.Role.Direct) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(f.branches, func(a, b branch) int { return cmp.Or(rank(a)-rank(b), a.ID-b.ID) })
	return f
}

func (t *tree) below(n *lineage.Node, depth int) {
	f := t.fork(n)
	for _, b := range f.branches {
		t.print(b, n, depth)
	}
	if f.repeats && t.Forward {
		t.line(depth, "and rows that are shown above")
	} else if f.repeats {
		t.line(depth, "and conditions that are shown above")
	}
	// Most of what chose a dataset's rows has been shown with its columns by now, or has an entry of its own.
	for i := 0; i < len(f.behind) && t.Start != nil; i++ {
		if rows := f.behind[i]; !t.shown[rows] {
			t.shown[rows] = true
			more := t.fork(rows)
			f.behind = append(f.behind, more.behind...)
			for _, b := range more.branches {
				if !t.shown[b.Node] {
					t.print(b, rows, depth)
				}
			}
		}
	}
}

func (t *tree) print(b branch, above *lineage.Node, depth int) {
	n, said := b.Node, t.describe(b.Node)
	// A column shares its line with the step that reads it or, going forward, writes it.
	if next := t.Next(n); len(next) == 1 && t.Forward && n.Kind == lineage.Write {
		n, said = next[0].To, t.Column(next[0].To)+", "+said
	} else if len(next) == 1 && !t.Forward && n.Kind == lineage.Read && next[0].From.Kind == lineage.Column {
		n, said = next[0].From, t.Column(next[0].From)+", "+strings.Replace(said, "read as "+next[0].From.Name+" by", "read by", 1)
	}
	if indirect := slices.DeleteFunc(slices.Clone(b.roles), spec.Role.Direct); len(indirect) > 0 && (t.Forward || above.Kind != lineage.Condition) {
		if len(indirect) < len(b.roles) {
			indirect = append([]spec.Role{"value"}, indirect...)
		}
		said = "[" + join(indirect) + "] " + said
	}
	switch {
	case len(t.Next(n)) == 0 || t.Start == nil && n.Kind == lineage.Column:
		t.line(depth, said)
	case t.shown[n]:
		t.line(depth, said+", as above")
	case depth >= deepest:
		t.shown[n], t.later = true, append(t.later, n)
		t.line(depth, said+", continued below")
	default:
		t.shown[n] = true
		t.line(depth, said)
		t.below(n, depth+1)
	}
}

func join(roles []spec.Role) string {
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = string(role)
	}
	return strings.Join(names, ", ")
}

func (t *tree) summary() {
	headings := [2]string{"Its value comes from:", "It also depends on:"}
	if t.Forward {
		headings = [2]string{"Its value goes into:", "It also bears on:"}
	}
	var lists [2][]string
	for _, reach := range t.Reached {
		name, list := reach.Name, 1
		switch reach.Kind {
		case lineage.Column, lineage.Unknown:
			name = t.describe(reach.Node)
		case lineage.Value, lineage.Read:
			name = "no column: " + t.describe(reach.Node)
		case lineage.Parameter:
			name = "parameter " + name + " of " + reach.Place.Package
		default:
		}
		if reach.Roles[0].Direct() {
			list = 0
		}
		lists[list] = append(lists[list], name+"  ["+join(reach.Roles)+"]")
	}
	for i, list := range lists {
		if slices.Sort(list); len(list) > 0 {
			t.line(0, "")
			t.line(0, headings[i])
		}
		for _, item := range slices.Compact(list) {
			t.line(1, item)
		}
	}
	switch {
	case len(t.Nodes) > 1:
	case t.Forward:
		t.line(1, "nothing here is known to read it")
	default:
		t.line(1, "nothing here is known to write it")
	}
}

// Warning says what some hidden SQL may read or, without forward, write.
func (v View) Warning(warning lineage.Warning, forward bool) string {
	n, does, what := warning.Unknown, "write", "columns unseen"
	if forward {
		does = "read"
	}
	if warning.Column != nil {
		what = v.Column(warning.Column)
	}
	return "warning: " + cmp.Or(actor(n.Place), "the database") + " may " + does + " " + what + ": " + n.Text + v.tables(n) + v.place(n.Place)
}
