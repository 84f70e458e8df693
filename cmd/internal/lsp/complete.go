package lsp

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"pkgflow/compiler/index"
	"pkgflow/compiler/spec"
	"pkgflow/lang/syntax"
)

type completionItem struct {
	Label         string   `json:"label"`
	Kind          int      `json:"kind"`
	Detail        string   `json:"detail,omitempty"`
	Documentation *markup  `json:"documentation,omitempty"`
	SortText      string   `json:"sortText"`
	TextEdit      textEdit `json:"textEdit"`
}

// The protocol's kinds of completion item.
const (
	functionItem = 3
	fieldItem    = 5
	variableItem = 6
	classItem    = 7
	propertyItem = 10
	valueItem    = 12
	keywordItem  = 14
)

var (
	variableSorts = []string{"parameter", "param", "var", "let", "output", "loop item"}
	stepSorts     = []string{"task", "dataflow", "group", "sequence", "foreach", "while"}
	sqlName       = lazyPattern(`(^|[^:]):[\pL\pN_.]*$`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// completer gathers the items for one cursor. The editor filters them by what is typed.
type completer struct {
	*server
	cursor   cursor
	scope    index.Scope
	around   *syntax.Statement // whose body holds the cursor; empty at the top level
	chain    []string
	replaced textRange
	items    []completionItem
	offered  map[string]bool
}

func (s *server) complete(at cursor) ([]completionItem, error) {
	c := &completer{server: s, cursor: at, scope: at.ScopeAt(at.offset), around: &syntax.Statement{}, items: []completionItem{}, offered: map[string]bool{}}
	if path := at.File.Around(at.offset); len(path) > 0 {
		c.around = path[len(path)-1]
	}
	c.chain = chainBefore(at.File.Source.Text[:at.offset])
	partial := c.chain[len(c.chain)-1]
	c.chain = c.chain[:len(c.chain)-1]
	c.replace(len(partial))
	var words []string
	for _, word := range at.typed() {
		words = append(words, word.Text)
	}
	last := ""
	if len(words) > 0 {
		last = words[len(words)-1]
	}
	switch {
	case strings.HasPrefix(last, "//"):
	case last != "" && strings.ContainsAny(last[:1], "\"'`") && (len(last) == 1 || last[len(last)-1] != last[0]):
		c.inString(words[:len(words)-1], last)
	case partial != "" && last != partial, partial != "" && unicode.IsDigit([]rune(partial)[0]):
	case partial != "":
		c.inStatement(words[:len(words)-1])
	default:
		c.inStatement(words)
	}
	return c.items, nil
}

func (c *completer) replace(size int) {
	c.replaced = c.rangeOf(c.cursor.File.Source.Span(c.cursor.offset-size, c.cursor.offset))
}

func (c *completer) offer(kind int, name, text string, about summary) {
	if c.offered[text] {
		return
	}
	item := completionItem{Label: name, Kind: kind, Detail: about.code, SortText: fmt.Sprintf("%05d", len(c.items)), TextEdit: textEdit{c.replaced, text}}
	if about.doc != "" {
		item.Documentation = &markup{"markdown", about.doc}
	}
	c.offered[text], c.items = true, append(c.items, item)
}

func (c *completer) words(kind int, words string) {
	for word := range strings.FieldsSeq(words) {
		c.offer(kind, word, word, summary{})
	}
}

// symbols offers names. One that cannot stand bare is spelt by a format, or left out if that is empty.
func (c *completer) symbols(symbols []*index.Symbol, quoted string) {
	for _, sym := range symbols {
		kind, text := variableItem, sym.Name
		if sym.Sort == "column" {
			kind = fieldItem
		}
		if sym.Sort == "column" && !syntax.IsName(text) {
			if quoted == "" {
				continue
			}
			text = strings.Replace(quoted, "%q", strconv.Quote(text), 1)
		}
		c.offer(kind, sym.Name, text, symbolSummary(sym, sym.Type))
	}
}

func (c *completer) inStatement(words []string) {
	if len(words) == 0 {
		c.lineStart()
		return
	}
	keyword, last := words[0], words[len(words)-1]
	switch {
	case len(words) > 1 && words[1] == "=":
		c.value(keyword, len(words) == 2)
	case slices.Contains(words, "="), keyword == "after" && slices.Contains(words, "when"),
		keyword == "foreach" && slices.Contains(words, "in"), keyword == "while" && slices.Contains(words, ":"):
		c.expression(keyword == "column" || keyword == "case")
	case keyword == "after" && last == ".":
		c.words(valueItem, "success failure completion")
	case keyword == "after" && len(words) == 1:
		c.symbols(c.scope.Siblings, "")
	case keyword == "after":
		c.words(keywordItem, "when")
	case keyword == "from":
		c.components()
	case keyword == "on" && len(words) == 1:
		c.words(valueItem, "start finish error warning failure progress change")
	case keyword == "on" && last == "(", keyword == "set" && len(words) == 1 && c.takes(spec.FormAssignments):
		c.symbols(sorted(c.scope.Names, "var", "output"), "")
	case keyword == "set" && len(words) == 1:
		c.symbols(c.scope.Parameters, "")
	case (len(words) == 1 || last == "/") && slices.Contains([]string{"replace", "keep", "expect"}, keyword):
		c.symbols(c.scope.Components, "")
	case keyword == "column" && len(words) == 1:
		c.tableColumns()
		c.symbols(columnsOf(c.scope), "%q")
	case last != ":" && last != "<":
	case slices.Contains([]string{"param", "var", "let", "output", "column", "func"}, keyword):
		c.words(classItem, "bool int float decimal string bytes date time datetime datetimeoffset uuid path secret list")
		c.symbols(sorted(c.scope.Names, "schema"), "")
	default:
		for _, kind := range c.catalog.Kinds() {
			if string(kind.Class) == keyword || keyword == "replace" || keyword == "expect" && kind.Class == "source" {
				c.offer(classItem, kind.Name, kind.Name, summary{keyword + " " + kind.Name, kind.Doc})
			}
		}
		if keyword == "expect" {
			c.words(valueItem, "succeeded failed skipped ran error warning")
		}
		if keyword == "transform" {
			c.symbols(sorted(c.scope.Names, "subflow"), "")
		}
	}
}

func (c *completer) takes(forms ...spec.Form) bool {
	return slices.ContainsFunc(c.scope.Properties, func(p spec.Property) bool { return slices.Contains(forms, p.Form) })
}

func (c *completer) given(body *syntax.Statement, name string) *syntax.Statement {
	for _, line := range body.Body {
		if line.Keyword == syntax.Property && line.Name.Text == name && !c.cursor.in(line.Name.Span) {
			return line
		}
	}
	return nil
}

func (c *completer) lineStart() {
	const container = "task dataflow group sequence foreach while var let connection schema on "
	switch c.around.Keyword {
	case syntax.Subflow:
		c.words(keywordItem, "input param source transform destination output")
		return
	case syntax.Schema:
		c.words(keywordItem, "column")
		return
	case syntax.Test:
		c.words(keywordItem, "set replace keep expect")
	case "":
		if c.cursor.File.IsTest() {
			c.words(keywordItem, "test")
			return
		}
		c.words(keywordItem, container+"package import param output func subflow log")
	case syntax.On:
		c.words(keywordItem, container)
	case syntax.Group, syntax.Sequence, syntax.Foreach, syntax.While:
		c.words(keywordItem, container+"after")
	case syntax.Dataflow:
		c.words(keywordItem, "source transform destination after on")
	case syntax.Task:
		c.words(keywordItem, "after on")
	case syntax.Transform, syntax.Destination:
		c.words(keywordItem, "from")
	default:
	}
	for _, p := range c.scope.Properties {
		switch p.Form {
		case spec.FormDeclared:
			c.words(keywordItem, "column")
			c.offer(propertyItem, "schema", "schema = ", summary{"schema", p.Doc})
		case spec.FormComputed:
			c.words(keywordItem, "column")
		case spec.FormCases:
			c.words(keywordItem, "case")
		case spec.FormAssignments, spec.FormArguments:
			c.words(keywordItem, "set")
		default:
			if c.given(c.around, p.Name) == nil {
				c.offer(propertyItem, p.Name, p.Name+" = ", propertySummary(p))
			}
		}
	}
}

func (c *completer) components() {
	if len(c.chain) == 0 {
		c.symbols(c.scope.Components, "")
	} else if sym := named(c.scope.Components, c.chain[0]); sym != nil {
		c.symbols(sym.Members, "")
	}
}

func (c *completer) value(property string, first bool) {
	p := spec.Find(c.scope.Properties, property)
	switch {
	case p == nil && property == "schema":
		c.symbols(sorted(c.scope.Names, "schema"), "")
	case p == nil:
		c.expression(false)
	case p.Form == spec.FormConnection:
		c.symbols(sorted(c.scope.Names, "connection"), "")
	case p.Form == spec.FormVariable || p.Form == spec.FormVariables:
		c.symbols(sorted(c.scope.Names, "var", "output"), "")
	case p.Form == spec.FormInput:
		c.components()
	case p.Form == spec.FormKeys:
		c.symbols(columnsOf(c.scope), "row[%q]")
	default:
		for _, choice := range c.choices(p) {
			if first {
				c.offer(valueItem, strconv.Quote(choice), strconv.Quote(choice), summary{doc: p.Doc})
			}
		}
		c.expression(p.Form == spec.FormRowExpr || p.Form == spec.FormCondition)
	}
}

func (c *completer) expression(seesRow bool) {
	scope := c.scope
	if !seesRow {
		scope.Inputs = nil
	}
	if len(c.chain) > 0 {
		c.symbols(members(scope, c.chain), "")
		return
	}
	variables := sorted(scope.Names, variableSorts...)
	for _, column := range columnsOf(scope) {
		if variable := named(variables, column.Name); variable != nil { // bare, it would be ambiguous
			c.offer(fieldItem, "row."+column.Name, "row."+column.Name, symbolSummary(column, column.Type))
			c.offer(variableItem, "vars."+column.Name, "vars."+column.Name, symbolSummary(variable, variable.Type))
			c.offered[column.Name] = true
		}
	}
	c.symbols(slices.Concat(columnsOf(scope), variables, scope.Inputs, sorted(scope.Names, stepSorts...)), "row[%q]")
	for _, f := range c.signatures(scope) {
		c.offer(functionItem, f.name, f.name, f.summary())
	}
	for _, prefix := range prefixes(scope) {
		c.words(keywordItem, prefix.Name)
	}
	c.words(keywordItem, "true false null")
}
