package convert

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

// variable is a variable or a parameter of SSIS.
type variable struct {
	node *model.Node
	// path has its name with the namespace, and name is ours.
	path model.Path
	name string
	// owner is the object that declares it. Ours stands in home, the handler around that or else
	// the package, since a variable of SSIS keeps its value from one iteration to the next.
	owner, home *model.Node

	typ                model.Type
	stored, expression string
	required, secret   bool
	// start is the parameter that gives an assigned variable its first value.
	start string
	*usage
}

// usage is what the passes so far have seen of a variable.
type usage struct {
	assigned, configured, givesPassword bool
	// holdsText is set for an Object that is given a single value.
	holdsText bool
	// mapped is set if a loop gives it its item, and readOutside if anything but such a loop's inside reads it.
	mapped, readOutside bool
	// fields are those of the recordset that an Object holds, by position.
	fields map[int]types.Column
}

func (v *variable) isObject() bool { return v.typ.Ours().Kind == types.Invalid }

// isItem is true of a variable that needs no declaration, since a loop's item stands for it.
func (v *variable) isItem() bool { return v.mapped && !v.assigned && !v.readOutside && !v.configured }

func (v *variable) changes() bool { return v.assigned || v.mapped || v.isObject() }

func (v *variable) ours() types.Type {
	if v.secret {
		return types.Type{Kind: types.String, Secret: true, Nullable: !v.required}
	}
	return v.typ.Ours()
}

// addVariables names the variables of an object and of all below it.
func (p *pass) addVariables(owner, home *model.Node, steps []string) {
	for _, node := range slices.Concat(owner.All("PackageParameter"), owner.All("Variable")) {
		if node.Get("Namespace") != "System" {
			p.addVariable(node, owner, steps).home = home
		}
	}
	for _, child := range owner.All("Executable") {
		p.addVariables(child, home, append(slices.Clip(steps), child.Name()))
	}
	for _, handler := range owner.All("EventHandler") {
		p.addVariables(handler, handler, append(slices.Clip(steps), handler.Get("EventName")))
	}
}

func (p *pass) addVariable(node, owner *model.Node, steps []string) *variable {
	if p.unit.uses[node] == nil {
		p.unit.uses[node] = &usage{fields: map[int]types.Column{}}
	}
	v := &variable{node: node, owner: owner, usage: p.unit.uses[node], required: node.Is("Required", false), secret: node.Is("Sensitive", false)}
	namespace := cmp.Or(node.Get("Namespace"), "User")
	switch node.Tag {
	case "Parameter":
		namespace, v.typ, v.stored = "$Project", model.ValueType(node.Int("DataType", 0), true), node.Get("Value")
	case "PackageParameter":
		namespace, v.typ, v.stored = "$Package", model.ValueType(node.Int("DataType", 0), false), node.Get("ParameterValue")
	default:
		v.typ, v.stored = model.ValueType(node.First("VariableValue").Int("DataType", 0), false), node.Get("VariableValue")
		if node.Is("EvaluateAsExpression", false) {
			v.expression = strings.TrimSpace(node.Get("Expression"))
		}
	}
	if v.holdsText {
		v.typ, v.stored = textType, ""
	}
	if v.typ.Name == "wstr" && (v.givesPassword || model.NamesSecret(node.Name())) && len(expression.Variables(v.expression)) == 0 {
		v.secret, v.expression = true, ""
	} else if v.typ.Name == "wstr" && v.expression == "" {
		v.secret = v.secret || model.HoldsPassword(v.stored)
	}
	if v.secret {
		v.stored = ""
	}
	v.path = model.Path{Steps: steps, Variable: namespace + "::" + node.Name()}
	v.name = p.declared.fresh(Snake(node.Name(), "value"))
	if v.configured && v.changes() {
		v.start = p.declared.fresh(v.name + "_start")
	}
	p.variables[node] = v
	p.report.Variables++
	return v
}

// findVariable takes a name with or without its namespace, or an id. The nearest wins.
func (s *site) findVariable(name string) *variable {
	name = strings.TrimSpace(name)
	is := func(v *variable) bool {
		return v != nil && (v.path.Variable == name || v.node.Name() == name || v.node.Answers(name) || strings.EqualFold(v.node.Get("ID"), name) && name != "")
	}
	for at := s; at != nil; at = at.parent {
		for _, node := range slices.Concat(at.node.All("Variable"), at.node.All("PackageParameter")) {
			if is(s.variables[node]) {
				return s.variables[node]
			}
		}
	}
	library := s.pass
	if s.unit.Source != nil {
		library = s.project.library.last
	}
	for _, node := range s.project.Parameters {
		if v := library.variables[node]; is(v) {
			return v
		}
	}
	return nil
}

// Variable returns the value of one, as it is spelled here.
func (s *site) Variable(name string) (expression.Value, error) {
	v := s.findVariable(name)
	if v == nil {
		return s.systemVariable(name)
	}
	value := s.valueOf(v)
	if head, _, _ := strings.Cut(value.Text, "."); s.input != nil && slices.Contains(s.input.names, head) {
		value.Text = "vars." + value.Text
	}
	if v.secret {
		return expression.Cast(expression.Required(value), v.typ, s)
	}
	return value, nil
}

func (s *site) valueOf(v *variable) expression.Value {
	for at := s; at != nil; at = at.parent {
		if item, ok := at.items[v]; ok {
			if v.isItem() {
				return item
			}
			return expression.Value{Text: v.name, Type: v.ours(), Was: v.typ.Name}
		}
	}
	if v.readOutside = true; v.owner == nil {
		s.inherits[v.name] = true
	}
	return expression.Value{Text: v.name, Type: v.ours(), Was: v.typ.Name}
}

// variableText reads a variable that a property names.
func (s *site) variableText(name string) expression.Value {
	v, err := s.Variable(name)
	s.check(err)
	return s.cast(v, textType)
}

// target returns a variable that the site assigns, or else one that stands in for it.
func (s *site) target(name string) *variable {
	v := s.findVariable(name)
	if v == nil || v.node.Tag != "Variable" {
		s.failf("it assigns %s, which is not a variable of the package", name)
		return &variable{usage: &usage{fields: map[int]types.Column{}}, typ: textType}
	}
	if v.expression != "" {
		s.failf("it assigns %s, which an expression computes", name)
	} else {
		v.assigned = true
	}
	return v
}

// varies reports whether an expression may give another value later in the run.
func (s *site) varies(text string, seen map[*variable]bool) bool {
	return slices.ContainsFunc(expression.Variables(text), func(name string) bool {
		v := s.findVariable(name)
		if v == nil || seen[v] {
			return false
		}
		seen[v] = true
		return v.changes() || s.varies(v.expression, seen)
	})
}

// declareVariables writes those whose home is the site.
func (s *site) declareVariables() (blocks []*block) {
	nodes := slices.Concat(s.node.Below("PackageParameter"), s.node.Below("Variable"))
	if s.node == nil {
		nodes = s.project.Parameters
	}
	for _, node := range nodes {
		// One that is only written out is not declared, so that a job that sets it in vain is refused.
		if v := s.variables[node]; v != nil && v.home == s.node && !v.isItem() && (v.readOutside || !slices.Contains(s.writtenOut, v)) {
			blocks = append(blocks, s.declareVariable(v)...)
		}
	}
	return blocks
}

func (s *site) declareVariable(v *variable) []*block {
	b := &block{comment: commentLines(v.node.Get("Description")), origin: v.node}
	if model.Letters(v.name) != model.Letters(v.node.Name()) && v.start == "" {
		b.comment = append(b.comment, commentLines(v.path.Origin())...)
	}
	at := s.towards(v.owner)
	err := at.attempt(v.node, func() {
		if v.expression != "" {
			b.head = fmt.Sprintf("let %s = %s", v.name, expression.Required(at.translate(v.expression, v.typ)).Text)
		} else if !v.isObject() {
			b.head = at.storedDeclaration(v)
		}
	})
	if err != nil {
		reason := fmt.Errorf("the variable %s has no value: %w", v.path.Variable, err)
		s.lateGuards = append(s.lateGuards, s.guard("compute_"+v.name, reason, model.Mask(cmp.Or(v.expression, v.stored))))
		b.head = fmt.Sprintf("var %s: %s = %s", v.name, v.typ.Ours(), zero(v.typ.Ours()))
	}
	switch {
	case v.isObject():
		return s.declareRecordset(v, b)
	case v.start != "" && err == nil:
		start := line("param %s: %s%s", v.start, v.ours(), at.initialValue(v))
		start.comment = commentLines(v.path.Origin())
		return []*block{start, b}
	}
	return []*block{b}
}

// towards returns a site that sees what an object below this one sees.
func (s *site) towards(owner *model.Node) *site {
	if s.node == owner {
		at := *s
		return &at
	}
	for _, child := range s.node.All("Executable") {
		if child == owner || slices.Contains(child.Below("Executable"), owner) {
			return newSite(s.pass, s, child).towards(owner)
		}
	}
	return s
}

func (s *site) storedDeclaration(v *variable) string {
	switch {
	case v.start != "":
		return fmt.Sprintf("var %s: %s = %s", v.name, v.ours(), v.start)
	case v.changes() || s.handlerAround() != nil:
		return fmt.Sprintf("var %s: %s%s", v.name, v.ours(), s.initialValue(v))
	case v.required:
		return fmt.Sprintf("param %s: %s", v.name, v.ours())
	}
	return fmt.Sprintf("param %s: %s%s", v.name, v.ours(), s.initialValue(v))
}

// initialValue starts with the equals sign, if there is one.
func (s *site) initialValue(v *variable) string {
	if v.secret {
		s.Differs(fmt.Sprintf("The value of %s is not copied; give it in %s.", v.path.Variable, environmentName(cmp.Or(v.start, v.name))))
		return ""
	}
	return " = " + s.storedValue(v.stored, v.ours().Kind, false)
}

func environmentName(parameter string) string { return "PKG_PARAM_" + strings.ToUpper(parameter) }

// storedValue writes a literal. A date needs its conversion unless it is the whole first value of a variable.
func (s *site) storedValue(stored string, kind types.Kind, converted bool) string {
	text, ok := model.Respell(stored, kind)
	switch {
	case !ok:
		s.check(errors.New("its stored value cannot be read"))
	case kind == types.DateTime && converted:
		return "datetime(" + quote(text) + ")"
	case kind != types.Bool && kind != types.Int && kind != types.Float && kind != types.Decimal:
		return s.exactly(text).Text
	}
	return text
}

func zero(t types.Type) string {
	if text, ok := model.Respell("", t.Kind); ok && t.Kind != types.String && t.Kind != types.DateTime {
		return text
	} else if t.Kind == types.DateTime {
		return quote(text)
	}
	return `""`
}

func (v *variable) positions() []int { return slices.Sorted(maps.Keys(v.fields)) }

func (s *site) declareRecordset(v *variable, b *block) []*block {
	if len(v.fields) == 0 {
		b.head = fmt.Sprintf("var %s: list<string>", v.name)
		return []*block{b}
	}
	name := s.schemaName(v.name)
	schema := braces("schema %s", name)
	for _, position := range v.positions() {
		schema.add("column %s: %s", declaredName(v.fields[position].Name), v.fields[position].Type)
	}
	b.head = fmt.Sprintf("var %s: list<%s>", v.name, name)
	s.root.locals = append(s.root.locals, schema)
	return []*block{b}
}
