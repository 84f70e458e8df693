package convert

import (
	"regexp"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
)

var wholeSheet = regexp.MustCompile("(?is)^\\s*select\\s+\\*\\s+from\\s+[\\[`]([^\\]`]+)[\\]`]\\s*;?\\s*$")

// workbook writes which cells a component reads or writes, and reports whether they have a header.
func (c *component) workbook(p *part) (header bool) {
	file, mode := c.connection(), c.node.Int("AccessMode", readsTable)
	p.set("path", c.path(file).Text)
	if strings.HasSuffix(strings.ToLower(file.stored), ".xls") {
		c.Differs("An .xls workbook cannot be used; save it as .xlsx.")
	}
	var table expression.Value
	if match := wholeSheet.FindStringSubmatch(c.node.Get("SqlCommand")); mode == readsQuery && match != nil {
		table = expression.String(match[1])
	} else if mode >= readsQuery {
		c.failf("it runs SQL on a workbook; read the sheet, and filter its rows")
	} else {
		table = c.table(mode == readsTableVariable)
	}
	if text, isLiteral := table.Literal(); !isLiteral {
		p.add(`sheet = trim(%s, "'$")`, table.Text)
	} else if sheet, cells, found := strings.Cut(strings.Trim(text, "'"), "$"); found || p.keyword() == "destination" {
		p.set("sheet", quote(sheet))
		p.setText("range", cells, "")
	} else {
		c.failf("it reads the named range %s; give its sheet and its cells", text)
	}
	header = !strings.Contains(strings.ToUpper(file.keywords.Get("Extended Properties")), "HDR=NO")
	p.setIf(!header, "header", "false")
	return header
}

func (c *component) excelSource() {
	p := c.add("source", "excel", "")
	header := c.workbook(p)
	if !header && len(c.mainOutput().All("outputColumn")) != len(c.mainOutput().All("externalMetadataColumn")) {
		c.failf("it reads some columns of a sheet that has no header; declare them all")
	}
	c.readColumns(p, false, func(b *block, name string) { b.setIf(header, "header", quote(name)) })
	c.Differs("A cell that is not of its column's type is a bad row, where SSIS read null.")
}

// writeMapped gives a destination a line for each column that is mapped.
func (c *component) writeMapped(p *part) {
	for _, m := range c.mapped() {
		p.body = append(p.body, assigned(m.external.Name(), c.read(m.column)))
	}
}

func (c *component) excelDestination() {
	p := c.add("destination", "excel", "", c.input)
	c.workbook(p)
	c.writeMapped(p)
	c.Differs("It replaces the workbook with one of this sheet alone, where SSIS added rows to the sheet.")
}
