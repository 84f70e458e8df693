package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

// flatFile is the layout that a connection gives a text file.
type flatFile struct {
	*connection
	columns          []*model.Node
	delimiter, quote string
	newline          string
	// fixed is set for fixed widths, also with a ragged right.
	fixed bool
}

func (c *component) flatFile() flatFile {
	f := flatFile{connection: c.connection()}
	f.columns, f.fixed = f.data.All("FlatFileColumn"), cmp.Or(f.data.Get("Format"), "Delimited") != "Delimited"
	if f.quote = model.Unescape(f.data.Get("TextQualifier")); f.quote == "<none>" {
		f.quote = ""
	}
	switch qualified := slices.DeleteFunc(slices.Clone(f.columns), func(n *model.Node) bool { return !n.Is("TextQualified", false) }); {
	case len(qualified) == 0:
		f.quote = ""
	case len(qualified) < len(f.columns) && f.quote != "":
		c.Differs("The text qualifier applies to every column, and not only to those with TextQualified.")
	}
	for i, node := range f.columns {
		switch delimiter := model.Unescape(node.Get("ColumnDelimiter")); {
		case i == len(f.columns)-1:
			f.newline = cmp.Or(delimiter, model.Unescape(f.data.Get("RowDelimiter")))
		case i > 0 && delimiter != f.delimiter:
			c.failf("the columns of its file end in different delimiters")
		default:
			f.delimiter = delimiter
		}
	}
	if !slices.Contains([]string{"\r\n", "\n", "\r"}, f.newline) && (!f.fixed || f.newline != "") {
		c.failf("the rows of its file do not end in line breaks, or it has no columns")
	}
	return f
}

// pointLanguages are those that write 1.5, by the low bits of a locale's id. The others write 1,5.
var pointLanguages = []int{0x00, 0x01, 0x04, 0x09, 0x0d, 0x11, 0x12, 0x1e, 0x39, 0x3e, 0x7f, 0x3ff}

func (f flatFile) usesComma() bool {
	const swissGerman, mexicanSpanish = 2055, 2058
	locale := f.data.Int("LocaleID", 0)
	return !slices.Contains(pointLanguages, locale&0x3ff) && locale != swissGerman && locale != mexicanSpanish
}

func (c *component) writeFile(p *part, f flatFile) {
	p.set("path", c.path(f.connection).Text)
	if f.data.Is("Unicode", false) {
		p.set("encoding", `"utf-16"`)
	} else {
		p.setText("encoding", c.encoding(f.data.Int("CodePage", 0)), "utf-8")
	}
	p.setIf(f.fixed && f.newline == "", "line_ends", "false")
}

func hasFraction(t types.Type) bool { return t.Kind == types.Float || t.Scale > 0 }

func (c *component) flatFileSource() {
	f, output, keepsNulls := c.flatFile(), c.mainOutput(), c.node.Is("RetainNulls", false)
	p := c.add("source", map[bool]string{true: "fixed", false: "csv"}[f.fixed], "")
	c.writeFile(p, f)
	// SSIS takes the fields in order, whatever the header says.
	skipped := f.data.Int("HeaderRowsToSkip", 0) + f.data.Int("DataRowsToSkip", 0)
	if f.data.Is("ColumnNamesInFirstDataRow", false) {
		skipped++
	}
	p.setIf(!f.fixed, "header", "false")
	p.setIf(skipped > 0, "header_lines", strconv.Itoa(skipped))
	if f.fixed {
		c.Differs("A string loses the spaces that pad it.")
	} else {
		// A file of one column has no delimiter, so it is given one that text does not hold.
		p.setText("delimiter", cmp.Or(f.delimiter, "\x1f"), ",")
		p.setText("quote", f.quote, `"`)
		p.setIf(keepsNulls && f.quote != "", "null_values", `[""]`)
	}
	rows, columns, fractions := newStream(p.name), &block{}, false
	for _, field := range f.columns {
		found := column{name: rows.fresh(columnName(field.Name())), typ: types.Of(types.String).OrNull(), was: "wstr"}
		for _, node := range output.All("outputColumn") {
			if cmp.Or(external(output, node), node).Name() == field.Name() {
				found = c.fieldType(node, found, keepsNulls)
				rows.columns[node.Get("lineageId")] = found
			}
		}
		b := columns.add("column %s: %s", found.name, found.typ)
		b.setIf(f.fixed && field.Int("ColumnWidth", 0) > 0, "width", field.Get("ColumnWidth"))
		fractions = fractions || hasFraction(found.typ)
	}
	p.setIf(fractions && f.usesComma(), "decimal_mark", `","`)
	if name := c.node.Get("FileNameColumnName"); name != "" {
		c.failf("it adds the file's name as %s; compute that column with derive", name)
	}
	p.body = append(p.body, columns.body...)
	c.redirect(p, newStream(""))
	c.convertRead(rows, func(v expression.Value, node *model.Node) expression.Value {
		if kind := model.ColumnType(node).Ours().Kind; keepsNulls || v.Type.Kind != kind {
			return v
		} else if kind == types.Int || kind == types.Float || kind == types.Decimal || kind == types.Bool {
			return expression.Otherwise(v, expression.Value{Text: zero(v.Type), Type: v.Type.NotNull()})
		}
		return v
	})
}

// fieldType is what a field is read as. One whose failures are ignored is read as text, and converted afterwards.
func (c *component) fieldType(node *model.Node, text column, keepsNulls bool) column {
	found := c.described(node, text.name)
	switch found.typ.Kind {
	case types.String:
		if found.typ.Nullable = keepsNulls; node.Get(truncationDisposition) == ignored {
			found.typ.Length = 0
		}
		return found
	case types.Date, types.Time, types.DateTime, types.DateTimeOffset:
		c.Differs("Dates and times are read in ISO form, and an empty one is null; give a column a format for another form.")
	}
	if node.Get(errorDisposition) == ignored {
		return text
	}
	return found
}

func (c *component) flatFileDestination() {
	f, mapped := c.flatFile(), c.mapped()
	var lines []*block
	for _, field := range f.columns {
		v := expression.Null(textType)
		if at := slices.IndexFunc(mapped, func(m mappedColumn) bool { return m.external.Name() == field.Name() }); at >= 0 {
			v = c.written(c.read(mapped[at].column), f)
		}
		lines = append(lines, assigned(field.Name(), v))
	}
	input, header := c.input, c.text("Header", c.node.Get("Header"))
	if f.fixed { // its columns are declared, and not computed
		fields := c.add("transform", "select", "fields", input)
		fields.body, input, lines = lines, newStream(fields.name), nil
		for _, field := range f.columns {
			b := line("column %s: string?", declaredName(field.Name()))
			b.setIf(field.Int("ColumnWidth", 0) > 0, "width", field.Get("ColumnWidth"))
			lines = append(lines, b)
		}
	}
	p, named := c.add("destination", map[bool]string{true: "fixed", false: "csv"}[f.fixed], "", input), f.data.Is("ColumnNamesInFirstDataRow", false)
	c.writeFile(p, f)
	p.setText("newline", cmp.Or(f.newline, "\n"), "\n")
	p.setIf(!c.node.Is("Overwrite", true), "append", "true")
	switch {
	case f.fixed && !named:
		p.setIf(header.Text != `""`, "header_text", "["+header.Text+"]")
	case f.fixed || header.Text != `""` || f.quote != "" && f.quote != `"`:
		c.failf("its text above the rows, or its text qualifier, has no counterpart")
	default:
		p.setIf(!named, "header", "false")
		p.setText("delimiter", cmp.Or(f.delimiter, "\x1f"), ",")
		p.set("quotes", map[bool]string{true: `"never"`, false: `"always"`}[f.quote == ""])
	}
	p.body = append(p.body, lines...)
}

// written is a value as SSIS puts it in a text file.
func (c *component) written(v expression.Value, f flatFile) expression.Value {
	switch kind := v.Type.Kind; {
	case hasFraction(v.Type) && f.usesComma():
		text := c.cast(v, textType)
		return expression.Call("replace", text.Type, text, expression.String("."), expression.String(","))
	case f.fixed && kind == types.String:
		return expression.Call("string", types.Of(types.String), v)
	case f.fixed, kind == types.Bool, kind == types.DateTime, kind == types.UUID:
		v.Was = ""
		return c.cast(v, textType)
	}
	return v
}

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

func (c *component) recordsetDestination() {
	v, p := c.target(c.node.Get("VariableName")), c.add("destination", "recordset", "", c.input)
	p.set("into", v.name)
	taken := names{}
	for i, node := range c.inputs[0].All("inputColumn") {
		found := c.column(node.Get("lineageId"))
		if c.err != nil { // the fields outlast this pass
			return
		}
		v.fields[i] = types.Column{Name: taken.fresh(Snake(found.name, fmt.Sprint("field_", i))), Type: found.typ.OrNull()}
		p.body = append(p.body, assigned(v.fields[i].Name, c.read(found)))
	}
}
