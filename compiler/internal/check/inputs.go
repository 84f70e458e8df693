package check

import (
	"maps"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// connect finds the inputs of a component, and checks them first.
func (f *flow) connect(comp *component) {
	b := comp.body
	if comp.Class != ir.ClassSource {
		f.connectFrom(comp)
	}
	b.inputNumbers = map[string]int{}
	for _, p := range b.kind.Properties {
		if p.Form != spec.FormInput {
			continue
		}
		i := slices.IndexFunc(comp.stmt.Body, func(s *syntax.Statement) bool { return s.Keyword == syntax.Property && s.Name.Text == p.Name })
		if i < 0 {
			f.doubt(comp, p.Required)
			continue
		}
		x := comp.stmt.Body[i].Value
		base, parts := splitChain(x)
		name, ok := base.(*syntax.Name)
		if !ok || len(parts) > 1 {
			f.c.wrongForm(x, "the name of a component or of its output", "write the bare name, without quotes")
			f.doubt(comp, true)
			continue
		}
		ref := syntax.Ref{Name: identOf(name), Span: x.Span()}
		if len(parts) == 1 {
			ref.Member = parts[0].Ident
		}
		if above := comp.above; above != nil && above.stmt.Name.Text == name.Text && len(parts) == 0 && !comp.hasFromLine() {
			f.c.errorf(badInputs, x.Span(), "name the input with a from line; without one, a component reads the one above it",
				"%q would be both the input and the %s of %q", above.Name, p.Name, comp.Name)
			f.doubt(comp, true)
		}
		b.inputNumbers[p.Name] = len(b.inputs)
		f.readRef(comp, ref, true)
	}
}

func (comp *component) hasFromLine() bool {
	return slices.ContainsFunc(comp.stmt.Body, func(s *syntax.Statement) bool { return s.Keyword == syntax.From || s.Keyword == syntax.Unknown })
}

// doubt notes, if so, that an input of the component could not be found.
func (f *flow) doubt(comp *component, so bool) {
	if so {
		comp.body.blind, f.tangled = true, true
	}
}

func (f *flow) connectFrom(comp *component) {
	var from *syntax.Statement
	for _, line := range comp.stmt.Body {
		switch {
		case line.Keyword == syntax.Unknown, line.Keyword == syntax.From && line.Broken:
			f.doubt(comp, true)
		case line.Keyword == syntax.From && from != nil:
			f.c.errorf(duplicateName, line.KeywordSpan, "name every input in one line, as in `from a, b`", "a component has one from line")
			f.doubt(comp, true)
		case line.Keyword == syntax.From:
			from = line
		}
	}
	kind, at, count := comp.body.kind, comp.stmt.Name.Span, 1
	if from != nil {
		at, count = from.Span, len(from.Refs)
	}
	switch {
	case comp.body.blind:
	case count < kind.MinInputs:
		f.c.errorf(badInputs, at, "name them, as in `from a, b`", "%s reads at least %d inputs", comp.body.title(), kind.MinInputs)
		f.doubt(comp, true)
	case kind.MaxInputs > 0 && count > kind.MaxInputs:
		f.c.errorf(badInputs, at, "bring the rows together with a union first", "%s reads at most %d, and here are %d inputs", comp.body.title(), kind.MaxInputs, count)
		f.doubt(comp, true)
	case from != nil:
		for _, ref := range from.Refs {
			f.readRef(comp, ref, false)
		}
	case comp.above == nil:
		f.c.errorf(badInputs, at, "put a source above it, or add a from line", "%q has nothing to read", comp.Name)
		f.doubt(comp, true)
	default:
		f.read(comp, comp.above, ir.Input{Component: comp.above.Name}, at)
	}
}

func (f *flow) readRef(comp *component, ref syntax.Ref, reference bool) {
	source := f.names[ref.Name.Text]
	f.c.files.notes.noteOutput(source, ref.Name, ref.Member)
	if source == nil {
		others := slices.DeleteFunc(slices.Sorted(maps.Keys(f.names)), func(name string) bool { return name == comp.stmt.Name.Text })
		f.c.errorf(unknownName, ref.Name.Span, f.c.choose(ref.Name.Text, others), "no component of this dataflow is called %q", ref.Name.Text)
		f.doubt(comp, true)
		return
	}
	f.read(comp, source, ir.Input{Component: source.Name, Output: ref.Member.Text, Reference: reference}, ref.Span)
}

func (f *flow) read(comp, source *component, input ir.Input, at diag.Span) {
	if source.state == underWay {
		f.c.errorf(cycle, at, "read from a component that comes before this one", "%q would read its own rows, through %q", comp.Name, source.Name)
		f.doubt(comp, true)
		return
	}
	f.check(source)
	if len(comp.reads) == 0 {
		comp.onMainPath = source.onMainPath
	}
	from := source.reach(input.Output)
	comp.reads = append(comp.reads, from.component)
	comp.Inputs = append(comp.Inputs, ir.Input{Component: from.Name, Output: from.output, Reference: input.Reference})
	port, b := spec.Port{Name: source.stmt.Name.Text}, comp.body
	switch output := source.port(input.Output); {
	case !source.known:
		b.blind = true
	case output != nil:
		port.Columns = output.Columns
	case input.Output == "" && source.Class == ir.ClassDestination && len(source.Inputs) > 0:
		shared := strings.TrimSuffix(source.Inputs[0].Component+"."+source.Inputs[0].Output, ".")
		f.c.errorf(unknownOutput, at, "to take the same rows, write `from "+shared+"`; for its bad rows, `from "+source.Name+".errors`",
			"the destination %q has no main output", source.Name)
		f.doubt(comp, true)
	case input.Output == "":
		f.c.errorf(unknownOutput, at, "say what to read with a from line; "+f.c.choose("", source.outputNames(source.Name+".")),
			"the %s %q has no main output", source.Class, source.Name)
		f.doubt(comp, true)
	default:
		f.c.errorf(unknownOutput, at, f.c.choose(input.Output, source.outputNames("")), "%q has no output %q", source.Name, input.Output)
		f.doubt(comp, true)
	}
	b.inputs = append(b.inputs, port)
}
