package openlineage

import (
	"slices"

	"pkgflow/runtime/event"
)

// mostDatasets bounds those of a task, or of one component.
const mostDatasets = 250

// touched has the datasets of a step, in the order in which it met them.
type touched struct {
	all    []event.Dataset
	known  map[event.Dataset]bool
	counts map[string]int // by component
}

// add reports false, once, when there are too many.
func (t *touched) add(d event.Dataset) bool {
	if t.known == nil {
		t.known, t.counts = map[event.Dataset]bool{}, map[string]int{}
	}
	if t.known[d] {
		return true
	}
	if t.counts[d.Component]++; t.counts[d.Component] <= mostDatasets {
		t.all, t.known[d] = append(t.all, d), true
	}
	return t.counts[d.Component] != mostDatasets+1
}

// use is a dataset as one component, or a task, met it.
type use struct {
	event.Dataset
	set *dataset
}

type direction struct {
	component string
	written   bool
}

// addDatasets tells what a step that has finished read and wrote.
func (x *Exporter) addDatasets(made *runEvent, s *step, finish event.Event) {
	f := x.flowOf(s.in.file, s.path())
	uses := map[direction][]use{}
	read, written := map[name]*dataset{}, map[name]*dataset{}
	for _, d := range s.touched.all {
		list, named := &made.Inputs, read
		if d.Written {
			list, named = &made.Outputs, written
		}
		called := nameOf(d, f.inSQL[d.Component])
		set := named[called]
		if set == nil {
			set = &dataset{name: called}
			*list, named[called] = append(*list, set), set
		}
		if d.Size > 0 {
			set.InputFacets.Statistics = &statisticsFacet{facet: x.facet("1-0-0", "InputStatisticsInputDatasetFacet"), Size: d.Size}
		}
		if d.Written == f.isDestination[d.Component] {
			x.addSchema(set, f.fields[d.Component])
		}
		if way := (direction{d.Component, d.Written}); !slices.ContainsFunc(uses[way], func(u use) bool { return u.set == set }) {
			uses[way] = append(uses[way], use{d, set})
		}
	}
	for _, c := range finish.Components {
		// The rows of a dataflow that failed may have been taken back.
		if sets := uses[direction{c.Name, true}]; len(sets) == 1 && f.isDestination[c.Name] && finish.Result == event.Succeeded {
			x.addRows(sets[0].set, c.Rows)
		}
	}
	x.addLineage(f, uses)
}

// addSchema joins the columns of all the components that share a dataset.
func (x *Exporter) addSchema(set *dataset, fields []field) {
	if set.Facets.Schema == nil && len(fields) > 0 {
		set.Facets.Schema = &schemaFacet{x.facet("1-2-0", "SchemaDatasetFacet"), slices.Clone(fields)}
		return
	}
	for _, f := range fields {
		if !slices.ContainsFunc(set.Facets.Schema.Fields, func(known field) bool { return known.Name == f.Name }) {
			set.Facets.Schema.Fields = append(set.Facets.Schema.Fields, f)
		}
	}
}

func (x *Exporter) addRows(set *dataset, rows int64) {
	if before := set.OutputFacets.Statistics; before != nil {
		rows += *before.Rows
	}
	set.OutputFacets.Statistics = &statisticsFacet{facet: x.facet("1-0-2", "OutputStatisticsOutputDatasetFacet"), Rows: &rows}
}
