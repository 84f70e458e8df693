package convert

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

// site is an object of SSIS while it is converted. It keeps its first mistake, so that the
// code for a kind need not stop at each.
type site struct {
	*pass
	parent *site
	node   *model.Node
	place  string
	err    error
	// expressions has the property expressions that nothing has taken yet, by lower-case name.
	expressions map[string]string

	// event is set for a handler, and items for the inside of a loop.
	event string
	items map[*variable]expression.Value
	// input is set for a component.
	input *stream

	// guards stand for what is left to do about a container, which is itself converted.
	// lateGuards are the same for declarations.
	guards, lateGuards []*block
	// locals are declarations that the steps inside have asked for.
	locals []*block
	// before and after are steps that share a sequence with this one, and own the connections
	// that are evaluated for it. inner has the names in there.
	before, after, own []*block
	inner              names
	// databases has the connections that are used here or below, and whether each may be written.
	databases map[*connection]bool
}

func newSite(p *pass, parent *site, node *model.Node) *site {
	s := &site{pass: p, parent: parent, node: node, place: node.Name(), inner: names{}, databases: map[*connection]bool{}}
	if parent != nil {
		s.place = parent.place + `\` + s.place
	}
	s.expressions = expressionsOf(node)
	return s
}

func expressionsOf(node *model.Node) map[string]string {
	all := map[string]string{}
	for _, e := range node.All("PropertyExpression") {
		if name, _ := e.Attr("Name"); strings.TrimSpace(e.Text) != "" {
			all[strings.ToLower(name)] = e.Text
		}
	}
	return all
}

func (s *site) failf(format string, args ...any) { s.check(fmt.Errorf(format, args...)) }

func (s *site) check(err error) {
	if s.err == nil {
		s.err = err
	}
}

// attempt converts a part of the site, and returns its mistake.
func (s *site) attempt(origin *model.Node, convert func()) error {
	if reason := s.unit.gaveUp[origin]; reason != "" {
		return errors.New(reason)
	}
	before, writtenOut := s.report, s.writtenOut
	convert()
	err := s.err
	if s.err = nil; err != nil {
		s.report, s.writtenOut = before, writtenOut
	}
	return err
}

// checkExpressions fails if one sets a property that has no counterpart.
func (s *site) checkExpressions() {
	for _, name := range slices.Sorted(maps.Keys(s.expressions)) {
		s.failf("an expression sets its property %s, which has no counterpart", name)
	}
}

// Differs notes something for the report.
func (s *site) Differs(note string) {
	addFinding(&s.report.Differences, Finding{s.place, model.Mask(note)})
}

func (s *site) leaveToDo(note string) {
	addFinding(&s.report.LeftToDo, Finding{s.place, model.Mask(note)})
}

func addFinding(all *[]Finding, f Finding) {
	if !slices.Contains(*all, f) {
		*all = append(*all, f)
	}
}

// todo makes the statement that stands for something that cannot be converted.
func (s *site) todo(head string, reason error, original string) *block {
	const longest = 256 << 10 // a package may have 4 MiB
	text := sentence(reason.Error())
	s.leaveToDo(text)
	s.report.Todos++
	b := braces("%s: todo", head)
	b.set("reason", quote(model.Mask(text)))
	if len(original) > longest {
		original = strings.ToValidUTF8(original[:longest], "") + "\n… (the rest is in the .dtsx)"
	}
	b.setIf(original != "", "original", quote(strings.ReplaceAll(original, "\r\n", "\n")))
	return b
}

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] + "." }

// guard is a todo that stands beside the steps of a container.
func (s *site) guard(name string, reason error, original string) *block {
	return s.todo("task "+s.stepName(s.inner, name), reason, original)
}

func (s *site) stepName(siblings names, wanted string) string {
	name := siblings.fresh(wanted, s.declared)
	s.stepNames[name] = true
	return name
}

// translate returns an expression as a value of a type.
func (s *site) translate(text string, to model.Type) expression.Value {
	v, err := expression.Translate(text, s)
	if err != nil {
		s.failf("the expression %s cannot be translated: %v", excerpt(text), err)
		return v
	}
	return s.cast(v, to)
}

func excerpt(text string) string {
	const longest = 120
	runes := []rune(strings.Join(strings.Fields(model.Mask(text)), " "))
	if len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return string(runes)
}

func (s *site) cast(v expression.Value, to model.Type) expression.Value {
	if s.err != nil {
		return v
	}
	v, err := expression.Cast(v, to, s)
	s.check(err)
	return v
}

var textType, flagType, wholeType = model.TypeNamed("wstr"), model.TypeNamed("bool"), model.TypeNamed("i8")

// take returns a property's expression, if it has one.
func (s *site) take(property string) (string, bool) {
	property = strings.ToLower(property)
	text, ok := s.expressions[property]
	delete(s.expressions, property)
	return text, ok
}

// computed returns the value of a property's expression, if it has one.
func (s *site) computed(property string, t model.Type) (expression.Value, bool) {
	text, ok := s.take(property)
	if !ok {
		return expression.Value{}, false
	}
	return expression.Required(s.translate(text, t)), true
}

// text returns a string property: its expression, or else what is stored.
func (s *site) text(property, stored string) expression.Value {
	if v, ok := s.computed(property, textType); ok {
		return v
	}
	return s.literal(stored)
}

// literal is for SQL and prose, in which the kind of line break means nothing.
func (s *site) literal(text string) expression.Value {
	return s.exactly(strings.ReplaceAll(text, "\r\n", "\n"))
}

func (s *site) exactly(text string) expression.Value {
	if model.HoldsPassword(text) {
		s.check(model.ErrPassword)
	}
	return expression.String(text)
}

// flag writes a bool property that is false by default.
func (s *site) flag(b *block, ours, property string, stored bool) {
	if v, ok := s.computed(property, flagType); ok {
		b.set(ours, v.Text)
	} else if stored {
		b.set(ours, "true")
	}
}

// description has what the author wrote about the object, but not what the designer fills in.
func (s *site) description() []string {
	text := s.node.Get("Description")
	contact, _, _ := strings.Cut(s.node.Get("contactInfo")+s.node.Get("TaskContact"), ";")
	stock := text == s.node.Name() || text == contact || strings.Contains(text, "For example, ") ||
		len(strings.Fields(text)) <= 4 && (strings.HasSuffix(text, " Task") || strings.HasSuffix(text, " Container")) ||
		s.node.Tag == "component" && isStockDescription(text)
	if stock {
		text = ""
	}
	return slices.Concat(commentLines(text), s.notes[s.node.Get("refId")], s.notes[s.node.Get("DTSID")])
}

// Column finds one by name, for an expression that has no lineage ids.
func (s *site) Column(name string) (expression.Value, error) {
	if s.input != nil {
		for _, id := range slices.Sorted(maps.Keys(s.input.columns)) {
			if c := s.input.columns[id]; c.original == name || strings.HasSuffix(name, "."+c.original) {
				return s.read(c), nil
			}
		}
	}
	return expression.Value{}, fmt.Errorf("there is no column %s", name)
}

// Lineage finds a column by its id.
func (s *site) Lineage(id string) (expression.Value, error) {
	if s.input != nil {
		if c, ok := s.input.columns[id]; ok {
			return s.read(c), nil
		}
	}
	if _, name, named := strings.Cut(id, "].Columns["); named {
		return expression.Value{}, fmt.Errorf("the column %s does not reach it", strings.TrimSuffix(name, "]"))
	}
	return expression.Value{}, errors.New("a column that it reads does not reach it")
}

func (s *site) read(c column) expression.Value {
	text := c.name
	if !isBare(c.name) || s.declared[c.name] {
		text = member("row", c.name)
	}
	return expression.Value{Text: text, Type: c.typ, Was: c.was}
}

func plain(text string, kind types.Kind) expression.Value {
	return expression.Value{Text: text, Type: types.Of(kind)}
}
