package lineageview

import (
	"encoding/json"
	"strings"

	"pkgflow/cmd/internal/lineage"
	"pkgflow/compiler/spec"
)

type document struct {
	Start    *int      `json:"start,omitempty"`
	Forward  bool      `json:"forward"`
	Datasets []dataset `json:"datasets"`
	Nodes    []node    `json:"nodes"`
	Edges    []edge    `json:"edges"`
	Reached  []reach   `json:"reached,omitempty"`
	Warnings []warning `json:"warnings,omitempty"`
	Notes    []string  `json:"notes,omitempty"`
}

type dataset struct {
	ID       string              `json:"id"`
	Kind     lineage.DatasetKind `json:"kind"`
	Name     string              `json:"name"`
	Database string              `json:"database,omitempty"`
	ByName   bool                `json:"by_name,omitempty"`
	Computed bool                `json:"computed,omitempty"`
}

type node struct {
	ID        int          `json:"id"`
	Kind      lineage.Kind `json:"kind"`
	Name      string       `json:"name,omitempty"`
	Dataset   string       `json:"dataset,omitempty"`
	Text      string       `json:"text,omitempty"`
	Tables    []string     `json:"tables,omitempty"`
	Package   string       `json:"package,omitempty"`
	Step      string       `json:"step,omitempty"`
	Component string       `json:"component,omitempty"`
	File      string       `json:"file,omitempty"`
	Line      int          `json:"line,omitempty"`
	Column    int          `json:"column,omitempty"`
}

type edge struct {
	From int       `json:"from"`
	To   int       `json:"to"`
	Role spec.Role `json:"role"`
}

type reach struct {
	Node   int         `json:"node"`
	Column string      `json:"column,omitempty"`
	Direct bool        `json:"direct"`
	Roles  []spec.Role `json:"roles"`
}

type warning struct {
	Node   int    `json:"node"`
	Column string `json:"column,omitempty"`
}

// JSON prints a trace as one object, with its nodes and edges.
func (v View) JSON(t *lineage.Trace) (string, error) {
	doc := document{Forward: t.Forward, Datasets: []dataset{}, Nodes: []node{}, Edges: []edge{}, Notes: v.notes(t)}
	numbers := map[*lineage.Node]int{}
	number := func(n *lineage.Node) int {
		if _, known := numbers[n]; !known {
			numbers[n], doc.Nodes = len(doc.Nodes), append(doc.Nodes, v.node(n, len(doc.Nodes)))
		}
		return numbers[n]
	}
	column := func(n *lineage.Node) string {
		if n == nil || n.Kind != lineage.Column {
			return ""
		}
		return v.Column(n)
	}
	if t.Start != nil {
		doc.Start = new(number(t.Start))
	}
	for _, d := range datasetsOf(t) {
		listed := dataset{ID: d.ID, Kind: d.Kind, Name: d.Name, Computed: d.Computed}
		if d.Database != nil {
			listed.Database, listed.ByName = d.Database.Key, d.Database.ByName
		}
		doc.Datasets = append(doc.Datasets, listed)
	}
	for _, n := range t.Nodes {
		number(n)
	}
	for _, e := range t.Edges {
		doc.Edges = append(doc.Edges, edge{number(e.From), number(e.To), e.Role})
	}
	for _, r := range t.Reached {
		doc.Reached = append(doc.Reached, reach{number(r.Node), column(r.Node), r.Roles[0].Direct(), r.Roles})
	}
	for _, w := range t.Warnings {
		doc.Warnings = append(doc.Warnings, warning{number(w.Unknown), column(w.Column)})
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(doc)
	return out.String(), err
}

func (v View) node(n *lineage.Node, id int) node {
	at := n.Place
	shown := node{ID: id, Kind: n.Kind, Name: n.Name, Text: n.Text, Package: at.Package, Step: at.Step, Component: at.Component, Line: at.Line, Column: at.Column}
	if at.File != "" {
		shown.File = v.path(at.File)
	}
	if n.Dataset != nil {
		shown.Dataset = n.Dataset.ID
	}
	for _, d := range n.Tables {
		shown.Tables = append(shown.Tables, d.ID)
	}
	return shown
}
