package convert

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

// flow is a dataflow while it is converted.
type flow struct {
	*site
	name string
	// parts are our components. Those that are references come first.
	references, parts []*part
	taken             names
	// feeds gives the output that a path leads from, by the input that it leads to, and streams its rows.
	feeds   map[string]string
	streams map[string]*stream
	// connected has the outputs that a path starts at, and used the lineage ids that some component names.
	connected, used map[string]bool
	// counts sets the variables of Row Count components.
	counts []*block
}

// part is one component of ours.
type part struct {
	*block
	name string
	from []string
	// reference is a further input, and mustRead the outputs that need a reader.
	reference string
	mustRead  []string
}

func (s *site) dataflow(name string, pipeline *model.Node) *block {
	f := &flow{
		site: s, name: name, taken: namesOf("rows", "errors", "succeeded", "failed"),
		feeds: map[string]string{}, streams: map[string]*stream{}, connected: map[string]bool{}, used: map[string]bool{},
	}
	for _, path := range pipeline.All("path") {
		f.feeds[path.Get("endId")], f.connected[path.Get("startId")] = path.Get("startId"), true
	}
	for _, c := range pipeline.Below("inputColumn") {
		f.used[c.Get("lineageId")] = true
	}
	for _, c := range pipeline.Below("outputColumn") { // a component's name would hide a column's
		f.taken[c.Name()] = true
	}
	for _, tuning := range []string{"DefaultBufferMaxRows", "DefaultBufferSize", "EngineThreads", "BufferTempStoragePath", "BLOBTempStoragePath"} {
		s.take(tuning)
	}
	for waiting := pipeline.All("component"); len(waiting) > 0; {
		next := f.next(waiting)
		if next < 0 {
			s.failf("its paths form a cycle, or lead from nowhere")
			break
		}
		f.convert(waiting[next])
		waiting = slices.Delete(waiting, next, next+1)
	}
	if len(f.parts) == 0 {
		return braces("group %s", name)
	}
	if len(f.counts) > 0 {
		keep := braces("task %s: assign", s.stepName(s.inner, "keep_counts"))
		keep.body, s.after = f.counts, append(s.after, keep)
	}
	b := braces("dataflow %s", name)
	b.body = f.layOut()
	return b
}

// next finds a component whose inputs are all converted, and prefers one that reads the latest.
func (f *flow) next(waiting []*model.Node) int {
	best := -1
	for i, node := range waiting {
		ready, follows := true, false
		for _, input := range node.All("input") {
			if output, fed := f.feeds[input.ID()]; fed {
				rows := f.streams[output]
				ready = ready && rows != nil
				follows = follows || rows != nil && len(f.parts) > 0 && rows.from == f.parts[len(f.parts)-1].name
			}
		}
		if ready && follows {
			return i
		}
		// A component that reads comes before another source, so that each chain stays together.
		if ready && (best < 0 || len(node.All("input")) > 0 && len(waiting[best].All("input")) == 0) {
			best = i
		}
	}
	return best
}

// layOut writes from lines where they are needed, and a discard for each output that goes nowhere.
func (f *flow) layOut() (blocks []*block) {
	all, read := slices.Concat(f.references, f.parts), map[string]bool{}
	for _, p := range all {
		for _, from := range append(p.from[:len(p.from):len(p.from)], p.reference) {
			read[from] = true
		}
	}
	for i := 0; i < len(all); i++ {
		p := all[i]
		if len(p.from) > 1 || len(p.from) == 1 && (i == 0 || p.from[0] != all[i-1].name) {
			p.body = slices.Insert(p.body, 0, line("from %s", strings.Join(p.from, ", ")))
		}
		for _, output := range p.mustRead {
			if !read[output] {
				name := f.taken.fresh(strings.ReplaceAll(output, ".", "_") + "_dropped")
				discard := &part{block: braces("destination %s: discard", name), name: name, from: []string{output}}
				if discard.origin = p.origin; output == p.name && len(p.mustRead) == 1 {
					all = slices.Insert(all, i+1, discard)
				} else {
					all = append(all, discard)
				}
			}
		}
		blocks = append(blocks, p.block)
	}
	return blocks
}

// component is one of SSIS while it is converted.
type component struct {
	*site
	flow *flow
	name string
	// inputs has those that a path leads to, and rows what comes on each.
	inputs []*model.Node
	rows   []*stream
	// named is set once a part has taken the component's name.
	named bool
}

func (f *flow) convert(node *model.Node) {
	c := &component{site: newSite(f.pass, f.site, node), flow: f, name: f.taken.fresh(Snake(node.Name(), "component"), f.declared)}
	for key := range f.expressions {
		if property, ok := strings.CutPrefix(key, "["+strings.ToLower(node.Name())+"].["); ok {
			c.expressions[strings.TrimSuffix(property, "]")], _ = f.take(key)
		}
	}
	for _, input := range node.All("input") {
		if output, fed := f.feeds[input.ID()]; fed {
			c.inputs, c.rows = append(c.inputs, input), append(c.rows, f.streams[output])
		}
	}
	if c.input = newStream(""); len(c.rows) > 0 {
		c.input = c.rows[0]
	}
	references, parts, counts, sources := len(f.references), len(f.parts), len(f.counts), len(f.sources)
	err := c.attempt(node, func() {
		switch kind := kindOf(node); {
		case node.Get("ScriptLanguage") != "" || strings.Contains(node.Get("UserComponentTypeName"), "ScriptComponent"):
			c.failf("it is a script; write it as transforms, as a program for process, or as a kind in Go")
		case kind.convert == nil:
			name, _, _ := strings.Cut(cmp.Or(node.Get("UserComponentTypeName"), node.Get("componentClassID")), ",")
			c.failf("the component %s has no counterpart", name)
		case len(c.rows) < kind.inputs:
			c.failf("no path leads to its input")
		default:
			kind.convert(c)
		}
		c.checkExpressions()
		c.checkOutputs()
	})
	if err != nil {
		f.references, f.parts, f.counts, f.sources, c.named = f.references[:references], f.parts[:parts], f.counts[:counts], f.sources[:sources], false
		c.leaveWhole(err)
	}
	f.report.Components++
}

// checkOutputs gives no rows to an error output that nothing is redirected to.
func (c *component) checkOutputs() {
	for _, output := range c.node.All("output") {
		switch {
		case c.err != nil || !c.flow.connected[output.ID()] || c.flow.streams[output.ID()] != nil:
		case output.Is("isErrorOut", false) && len(c.rows) > 0:
			none := c.add("transform", "filter", "no_errors", c.input)
			none.set("where", "false")
			c.giveErrors(c.input.through(none.name))
		default:
			c.failf("its output %s has no counterpart", output.Name())
		}
	}
}

// add starts a part. The first without a role takes the component's name.
func (c *component) add(class, kind, role string, from ...*stream) *part {
	p := &part{name: c.name}
	if role != "" || c.named {
		p.name = c.flow.taken.fresh(c.name+"_"+cmp.Or(role, "more"), c.declared)
	}
	p.block = braces("%s %s: %s", class, p.name, kind)
	if p.origin = c.node; p.name == c.name {
		c.named, p.comment = true, c.description()
	}
	for _, st := range from {
		p.from = append(p.from, st.from)
	}
	if class != "destination" {
		p.mustRead = []string{p.name}
	}
	if class == "source" {
		c.sources = append(c.sources, p.block)
	}
	if role == referenceRole {
		c.flow.references = append(c.flow.references, p)
	} else {
		c.flow.parts = append(c.flow.parts, p)
	}
	return p
}

// outputs returns those that are not for errors.
func (c *component) outputs() []*model.Node {
	return slices.DeleteFunc(c.node.All("output"), func(n *model.Node) bool { return n.Is("isErrorOut", false) })
}

func (c *component) mainOutput() *model.Node { return append(c.outputs(), nil)[0] }

func (c *component) give(output *model.Node, st *stream) {
	if output != nil {
		c.flow.streams[output.ID()] = st
	}
}

// column finds one of the first input by its lineage id.
func (c *component) column(id string) column { return c.columnOf(c.input, id) }

func (c *component) columnOf(st *stream, id string) column {
	found, ok := st.columns[id]
	if !ok {
		_, err := c.Lineage(id)
		c.check(cmp.Or(err, errors.New("a column does not reach it")))
	}
	return found
}

// described is the column that an element declares, under a name.
func (c *component) described(node *model.Node, name string) column {
	t := model.ColumnType(node)
	if t.Ours().Kind == types.Invalid {
		c.failf("the type of its column %s, %s, has no counterpart", node.Name(), node.Get("dataType"))
	}
	return column{name: name, typ: t.Ours().OrNull(), original: node.Name(), was: t.Name}
}

// leaveWhole writes a todo with the component's paths and columns.
func (c *component) leaveWhole(reason error) {
	outputs := slices.DeleteFunc(c.node.All("output"), func(n *model.Node) bool { return !c.flow.connected[n.ID()] })
	class := "transform"
	if len(c.rows) == 0 {
		class = "source"
	} else if len(outputs) == 0 {
		class = "destination"
	}
	p := c.add(class, "todo", "", c.rows...)
	p.body = c.todo("", reason, c.node.Original()).body
	c.noteScriptVariables(c.node)

	rows, declared, further := c.input.through(p.name), &block{}, []string{}
	alike, taken := map[string]column{}, namesOf("rows", "errors")
	for _, output := range outputs {
		for _, node := range output.All("outputColumn") {
			t := model.ColumnType(node)
			if t.Ours().Kind == types.Invalid {
				t = model.TypeNamed("image")
			}
			key := fmt.Sprint(node.Name(), t)
			if _, known := alike[key]; !known {
				alike[key] = column{name: rows.fresh(columnName(node.Name())), typ: t.Ours().OrNull(), original: node.Name(), was: t.Name}
				declared.add("column %s: %s", alike[key].name, alike[key].typ)
			}
			rows.columns[node.Get("lineageId")] = alike[key]
		}
	}
	for i, output := range outputs {
		from := p.name
		if i > 0 {
			further = append(further, taken.fresh(Snake(output.Name(), "output")))
			from += "." + further[i-1]
		}
		c.give(output, rows.through(from))
	}
	p.setIf(len(further) > 0, "outputs", quotedList(further))
	p.body = append(p.body, declared.body...)
}
