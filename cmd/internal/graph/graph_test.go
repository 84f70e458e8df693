package graph_test

import (
	"strings"
	"testing"

	"pkgflow/cmd/internal/graph"
	"pkgflow/compiler/ir"
)

func TestStatesAndLabelsOfARun(t *testing.T) {
	flow := &ir.Step{Form: ir.Dataflow, Name: "load", Path: "night/load", Components: []*ir.Component{
		{Instance: ir.Instance{Name: "sales", Kind: "csv"}, Class: ir.ClassSource},
		{Instance: ir.Instance{Name: "bad", Kind: "csv"}, Class: ir.ClassDestination, Inputs: []ir.Input{{Component: "sales", Output: ir.Errors}}},
	}}
	states := map[graph.Place]string{{Step: "night/load"}: "failed", {Step: "night/load", Component: "sales"}: "succeeded"}
	labels := map[graph.Place]string{{Step: "night/load", Component: "sales", Output: ir.Errors}: "12 rows"}
	drawn, err := graph.Draw(flow, graph.Options{
		State: func(p graph.Place) string { return states[p] },
		Label: func(p graph.Place) string { return labels[p] },
	}).SVG()
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`class="group tray state-failed step form-dataflow"`, `>dataflow · failed</text>`,
		`class="node inlet state-succeeded component source"`, `>12 rows</text>`,
		`class="edge bad path errors" data-component="sales" data-output="errors" data-step="night/load" data-to="bad"`,
	} {
		if !strings.Contains(drawn, want) {
			t.Errorf("no %s in:\n%s", want, drawn)
		}
	}
}
