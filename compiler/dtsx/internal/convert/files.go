package convert

import (
	"cmp"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/model"
)

func (c *component) rawFile(p *part) {
	if c.node.Int("AccessMode", 0) == 1 {
		p.set("path", c.variableText(c.node.Get("FileNameVariable")).Text)
	} else {
		p.set("path", c.text("FileName", c.node.Get("FileName")).Text)
	}
	c.Differs("The raw file is a Parquet file; one that SSIS wrote cannot be read.")
}

func (c *component) rawSource() {
	p := c.add("source", "parquet", "")
	c.rawFile(p)
	c.readColumns(p, false, func(b *block, name string) { b.set("header", quote(name)) })
}

func (c *component) rawDestination() {
	const createAlways = 0
	p := c.add("destination", "parquet", "", c.input)
	if c.rawFile(p); c.node.Int("WriteOption", createAlways) != createAlways {
		c.failf("it appends to a raw file, or writes it only once; write a file for each load")
	}
	for _, node := range c.inputs[0].All("inputColumn") {
		found := c.column(node.Get("lineageId"))
		p.body = append(p.body, assigned(cmp.Or(node.Get("name"), node.Get("cachedName"), found.original), c.read(found)))
	}
}

func (c *component) xmlSource() {
	const fromFile, fromFileInVariable = 0, 1
	outputs := slices.DeleteFunc(c.outputs(), func(n *model.Node) bool { return !c.flow.connected[n.ID()] })
	mode := c.node.Int("AccessMode", fromFile)
	if len(outputs) != 1 || mode > fromFileInVariable {
		c.failf("it does not read just one element of a file; write a source for each, with paths such as ../@id")
		return
	}
	p := c.add("source", "xml", "")
	if mode == fromFile {
		p.set("path", c.text("XMLData", c.node.Get("XMLData")).Text)
	} else {
		p.set("path", c.variableText(c.node.Get("XMLDataVariable")).Text)
	}
	p.set("element", quote(outputs[0].Name()))
	rows := newStream(p.name)
	for _, node := range outputs[0].All("outputColumn") {
		// SSIS numbers the elements in columns of its own, which the file does not have.
		if id := node.Get("lineageId"); !strings.HasSuffix(node.Name(), "_Id") || model.ColumnType(node).Name != "ui8" {
			rows.columns[id] = c.described(node, rows.fresh(node.Name()))
			p.add("column %s: %s", declaredName(rows.columns[id].name), rows.columns[id].typ)
		}
	}
	c.give(outputs[0], rows)
}
