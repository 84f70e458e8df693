package lsp

import (
	"strconv"
	"strings"

	"pkgflow/compiler/scan"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
)

// inString completes a choice, a table, row["…"] and the :name of SQL.
func (c *completer) inString(words []string, open string) {
	before := c.cursor.File.Source.Text[:c.cursor.offset]
	var p *spec.Property
	if len(words) > 1 && words[1] == "=" {
		p = spec.Find(c.scope.Properties, words[0])
	}
	if p != nil && p.SQL {
		if sqlName().MatchString(before[strings.LastIndexByte(before, '\n')+1:]) {
			c.symbols(members(c.scope, c.chain), "")
		}
		return
	}
	if strings.Contains(open, "\n") {
		return
	}
	c.replace(len(before) - strings.LastIndex(before, open) - 1)
	inner := func(text string) string { return strings.TrimSuffix(strconv.Quote(text)[1:], `"`) }
	if strings.HasSuffix(strings.Join(words, " "), "row [") {
		for _, column := range columnsOf(c.scope) {
			c.offer(fieldItem, column.Name, inner(column.Name), symbolSummary(column, column.Type))
		}
	} else if p != nil {
		for _, choice := range c.choices(p) {
			c.offer(valueItem, choice, inner(choice), summary{doc: p.Doc})
		}
	}
}

func (c *completer) choices(p *spec.Property) []string {
	if database := c.scanned(); p.Name == "table" && database != nil {
		return database.Names()
	}
	return p.Choices
}

func (c *completer) literal(body *syntax.Statement, property string) *syntax.String {
	if line := c.given(body, property); line != nil {
		text, _ := line.Value.(*syntax.String)
		return text
	}
	return nil
}

// scanned returns the scan of the connection that the body around the cursor names, or nil.
func (c *completer) scanned() *scan.Database {
	line := c.given(c.around, "connection")
	if line == nil || line.Value == nil {
		return nil
	}
	connection := named(sorted(c.scope.Names, "connection"), line.Value.Span().Text())
	if connection == nil || c.literal(connection.Statement, scan.Property) == nil {
		return nil
	}
	path := c.literal(connection.Statement, scan.Property)
	database, _ := c.compiler.Scan(beside(path.At, path.Value)) // the diagnostics say what is wrong with it
	return database
}

func (c *completer) tableColumns() {
	database, name := c.scanned(), c.literal(c.around, "table")
	if database == nil || name == nil {
		return
	}
	table, _ := database.Find(name.Value)
	if table == nil {
		return
	}
	for _, column := range table.Columns {
		text := column.Name
		if !syntax.IsName(text) {
			text = strconv.Quote(text)
		}
		if c.takes(spec.FormDeclared) && column.Type.Kind != types.Invalid {
			text += ": " + column.Type.String()
		}
		c.offer(fieldItem, column.Name, text, summary{code: column.Declared})
	}
}
