package convert

import (
	"cmp"
	"slices"
	"strconv"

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
