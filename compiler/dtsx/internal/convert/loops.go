package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

// forLoop returns the loop, and the task that ends each iteration, if any.
func (s *site) forLoop(name string) (loop, last *block) {
	if start := s.node.Get("InitExpression"); strings.TrimSpace(start) != "" {
		s.before = append(s.before, s.assignment(s.stepName(s.inner, "begin"), start))
	}
	if step := s.node.Get("AssignExpression"); strings.TrimSpace(step) != "" {
		last = s.assignment(s.stepName(s.inner, "advance"), step)
	}
	return braces("while %s: %s", name, oneLine(s.translate(s.node.Get("EvalExpression"), flagType).Text)), last
}

// oneLine keeps a loop's header from ending early.
func oneLine(text string) string {
	if strings.Contains(text, "\n") {
		return "(" + text + ")"
	}
	return text
}

func (s *site) assignment(name, text string) *block {
	b := braces("task %s: assign", name)
	target, value, err := expression.Assignment(text, s)
	if err != nil {
		s.failf("the expression %s cannot be translated: %v", excerpt(text), err)
		return b
	}
	v := s.target(target)
	b.add("set %s = %s", v.name, expression.Required(s.cast(value, v.typ)).Text)
	return b
}

// mapping gives a variable one value of a loop's item.
type mapping struct {
	*variable
	position int
}

// enumeration is what a foreach goes over.
type enumeration struct {
	list string
	// value reads a position of the item.
	value func(item string, position int) expression.Value
	// single is set if the item is one value.
	single bool
}

// foreach returns the loop, and the task that starts each iteration, if any.
func (s *site) foreach(name string) (loop, first *block) {
	enumerator := s.node.First("ForEachEnumerator")
	var mappings []mapping
	for _, node := range s.node.All("ForEachVariableMapping") {
		v := s.findVariable(node.Get("VariableName"))
		if v == nil {
			s.Differs("It maps its item to " + node.Get("VariableName") + ", which is not declared; that is left out.")
			continue
		}
		if v.node.Tag != "Variable" || len(v.fields) > 0 {
			s.failf("it maps its item to %s, which is not a variable of a single value", node.Get("VariableName"))
			return nil, nil
		}
		if v.isObject() {
			v.holdsText, v.typ = true, textType
		}
		if v.holdsText {
			s.Differs(v.path.Variable + " is an Object, and is taken to hold text.")
		}
		v.mapped, mappings = true, append(mappings, mapping{v, node.Int("ValueIndex", 0)})
	}
	s.checkExpressions()
	s.expressions = expressionsOf(enumerator)
	e := s.enumerate(enumerator, mappings)
	if s.err != nil {
		return nil, nil
	}

	var item string
	if e.single && len(mappings) == 1 && mappings[0].isItem() {
		item = mappings[0].name
	} else {
		item = s.declared.fresh("item", s.stepNames)
	}
	first, s.items = braces("task %s: assign", s.stepName(s.inner, "take_item")), map[*variable]expression.Value{}
	for _, m := range mappings {
		value := expression.Required(s.cast(e.value(item, m.position), m.typ))
		if m.isItem() && !isDotted(value.Text) {
			value = s.local(m.name+"_value", value)
		}
		if s.items[m.variable] = value; !m.isItem() {
			first.add("set %s = %s", m.name, value.Text)
		}
	}
	if len(first.body) == 0 {
		first = nil
	}
	return braces("foreach %s: %s in %s", name, item, oneLine(e.list)), first
}

var isDotted = regexp.MustCompile(`^[\pL_][\pL\pN_]*(\.[\pL_][\pL\pN_]*)*$`).MatchString

func (s *site) enumerate(enumerator *model.Node, mappings []mapping) enumeration {
	data := enumerator.Data()
	switch {
	case data == nil:
	case data.Tag == "ForEachFileEnumeratorProperties":
		return s.files(data)
	case data.Tag == "FEEADO" && data.Get("EnumType") != "EnumerateTables":
		return s.records(data.Get("VarName"), mappings)
	case data.Tag == "FEEFVE":
		return s.records(data.Get("VariableName"), mappings)
	case data.Tag == "FEIEItems":
		return s.listedItems(data)
	}
	kind, _, _ := strings.Cut(enumerator.Get("CreationName"), ",")
	s.failf("its enumerator, %s, has no counterpart", cmp.Or(kind, "of an unknown kind"))
	return enumeration{}
}

var patternSigns = strings.NewReplacer("[", "[[]", "{", "[{]", "}", "[}]")

// filePattern does at run time what files does with a literal mask.
var filePattern = expression.Helper{
	Name: "filePattern", Comment: "A mask of Windows as a pattern: *.* takes every file, and brackets are plain.",
	Text: `func filePattern(mask: string): string = mask in ["", "*.*"] ? "*" : regexReplace(mask, "[\\[{}]", "[${0}]")`,
}

func (s *site) files(data *model.Node) enumeration {
	stored := &model.Node{}
	for _, property := range data.Children {
		stored.Attrs = append(stored.Attrs, property.Attrs...)
	}
	prefix := "(?i)" // as on Windows
	if stored.Is("Recurse", false) {
		prefix += "**/"
	}
	pattern := s.text("FileSpec", stored.Get("FileSpec"))
	if spec, isLiteral := pattern.Literal(); !isLiteral {
		s.check(s.Declare(filePattern))
		pattern = expression.Join(expression.String(prefix), expression.Call(filePattern.Name, pattern.Type, pattern))
	} else if spec == "*.*" || spec == "" {
		pattern = expression.String(strings.TrimPrefix(prefix, "(?i)") + "*")
	} else {
		pattern = expression.String(prefix + patternSigns.Replace(spec))
	}
	folder := s.text("Directory", stored.Get("Folder"))
	if text, isLiteral := folder.Literal(); isLiteral { // a folder differs from machine to machine
		folder = plain(s.declared.fresh(Snake(s.node.Name(), "loop")+"_folder", s.stepNames), types.Path)
		s.root.locals = append(s.root.locals, line("param %s: path = %s", folder.Text, quote(text)))
	}
	e := enumeration{list: fmt.Sprintf("files(%s, %s)", folder.Text, pattern.Text), single: true}
	kind := types.Path
	if part := map[int]string{1: "baseName", 2: "stem"}[stored.Int("FileNameRetrievalType", 0)]; part != "" {
		e.list, kind = fmt.Sprintf("map(%s, %s(#))", e.list, part), types.String
	}
	e.value = func(item string, _ int) expression.Value { return plain(item, kind) }
	return e
}

// records goes over an Object, whose fields are those that a destination or the loops have shown it to have.
func (s *site) records(name string, mappings []mapping) enumeration {
	v := s.findVariable(name)
	if v == nil || !v.isObject() {
		s.failf("it goes over %s, which is not a variable of the type Object", name)
		return enumeration{}
	}
	taken := names{}
	for _, field := range v.fields {
		taken.fresh(field.Name)
	}
	for _, m := range mappings {
		if _, known := v.fields[m.position]; !known {
			v.fields[m.position] = types.Column{Name: taken.fresh(m.name), Type: m.typ.Ours()}
		}
	}
	return enumeration{list: s.valueOf(v).Text, value: func(item string, position int) expression.Value {
		return expression.Value{Text: member(item, v.fields[position].Name), Type: v.fields[position].Type}
	}}
}

func (s *site) listedItems(data *model.Node) enumeration {
	var rows []string
	var kinds []types.Type
	for _, item := range data.All("FEIEItem") {
		var cells []string
		kinds = nil
		for i, cell := range item.All("FEIEItemValue") {
			t := model.ValueType(cell.Int("Type", 0), false).Ours()
			text := s.storedValue(cell.Get("Value"), t.Kind, true)
			if len(item.Children) > 1 {
				text = fmt.Sprintf("value_%d: %s", i, text)
			}
			cells, kinds = append(cells, text), append(kinds, t)
		}
		if row := strings.Join(cells, ", "); len(cells) > 1 {
			rows = append(rows, "{"+row+"}")
		} else {
			rows = append(rows, row)
		}
	}
	return enumeration{list: list(rows), single: len(kinds) == 1, value: func(item string, position int) expression.Value {
		if position < 0 || position >= len(kinds) {
			s.failf("it maps a column that its items lack")
			return expression.Value{}
		}
		if len(kinds) > 1 {
			item = fmt.Sprintf("%s.value_%d", item, position)
		}
		return expression.Value{Text: item, Type: kinds[position]}
	}}
}

// recordsetDestination gives an Object the fields that records goes over.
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
