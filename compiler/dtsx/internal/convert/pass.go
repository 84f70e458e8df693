package convert

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
)

// pass is one conversion of a package, or of the library.
type pass struct {
	project *project
	unit    *Unit
	root    *site
	report  Report

	// declared has the names of variables, connections and schemas, which are unique in the
	// package. stepNames has those of all its steps.
	declared, stepNames names
	variables           map[*model.Node]*variable
	connections         []*connection
	// helpers and constants are declared when they are first needed.
	helpers   []expression.Helper
	constants map[string]string
	sources   []*block
	notes     map[string][]string // the designer's annotations, by the refId of their container

	callees []*Unit
	// inherits has the parameters that a caller must hand on, since --set reaches only the first package.
	inherits names
	// missing has the parameters that stand for what the project's files would have declared.
	missing     map[string]string
	assumptions []string
	// writtenOut has the variables whose SQL stands in the place that names them.
	writtenOut []*variable
	// fromParent pairs a variable of the caller with what takes its value.
	fromParent []parentVariable
}

func newPass(p *project, u *Unit) *pass {
	current := &pass{
		project: p, unit: u, declared: namesOf(expression.TimeZone.Name, expression.LocalNow.Name), stepNames: names{},
		variables: map[*model.Node]*variable{}, constants: map[string]string{}, inherits: names{}, missing: map[string]string{},
	}
	if u.Source != nil {
		maps.Copy(current.declared, p.library.last.declared)
	}
	return current
}

func (p *pass) write() *page {
	var blocks []*block
	if p.unit.Source == nil {
		blocks = p.library()
	} else {
		blocks = p.pkg()
	}
	for _, note := range p.assumptions {
		p.root.Differs(note)
	}
	var draft page
	draft.write(blocks, nil, true)
	return &draft
}

func (p *pass) library() []*block {
	p.root = &site{pass: p, place: "The project"}
	for _, node := range p.project.Parameters {
		p.addVariable(node, nil, nil)
	}
	p.addConnections(p.project.Connections)
	declarations := slices.Concat(p.root.declareVariables(), p.declareConnections())
	return inOrder(append(declarations, p.root.locals...))
}

func (p *pass) pkg() []*block {
	node := p.unit.Source.Root
	p.root = newSite(p, nil, node)
	p.root.place, p.notes = "Package", annotations(node)
	p.addVariables(node, node, nil)
	p.addConnections(node.All("ConnectionManager"))
	p.readConfigurations()

	s, options := p.root, &block{}
	declarations := p.declareConnections()
	steps := s.children(nil)
	s.packageOptions(options)
	logs := s.logTargets()
	steps = slices.Concat(s.guards, steps, s.handlers())
	declarations = slices.Concat(s.declareVariables(), declarations, s.locals, p.sharedSchemas(), logs)
	for _, helper := range p.helpers {
		declarations = append(declarations, &block{comment: []string{helper.Comment}, head: helper.Text})
	}

	top := []*block{{comment: p.packageComment(), head: "package " + p.unit.Name}}
	if len(p.project.library.Text) > 1 { // whether or not it uses it, since a job may set any parameter of the project
		top = append(top, line("import %q", LibraryFile))
	}
	for _, option := range options.body {
		option.origin = node
	}
	return slices.Concat(top, options.body, inOrder(declarations), s.lateGuards, steps)
}

func (p *pass) packageComment() []string {
	comment := p.root.description()
	for _, name := range p.unit.Configurations {
		comment = append(comment, commentLines("Run it with --config "+ConfigurationFile(name)+", which holds what "+name+" held.")...)
	}
	if file := p.unit.EnvironmentFile(); file != "" {
		comment = append(comment, "Run it with --config "+file+", which names the environment variables that it read.")
	}
	return comment
}

// inOrder sorts declarations by keyword.
func inOrder(blocks []*block) []*block {
	keywords := []string{"param", "var", "let", "func", "connection", "schema", "log"}
	slices.SortStableFunc(blocks, func(a, b *block) int {
		return slices.Index(keywords, a.keyword()) - slices.Index(keywords, b.keyword())
	})
	return blocks
}

// Declare adds a helper, once.
func (p *pass) Declare(helper expression.Helper) error {
	if p.unit.Source == nil {
		return errors.New("a connection of the project cannot depend on the time")
	}
	if helper == expression.LocalNow {
		_ = p.Declare(expression.TimeZone) // as this call does not fail
	}
	if helper == expression.TimeZone {
		p.inherits[helper.Name] = true
		p.root.Differs("SSIS used the server's clock; set the parameter time_zone, which is UTC by default, to its zone.")
	}
	if !slices.Contains(p.helpers, helper) {
		p.helpers = append(p.helpers, helper)
	}
	return nil
}

// MonthFirst is true of English in the United States, and of the invariant locale.
func (p *pass) MonthFirst() bool {
	return slices.Contains([]int{-1, 0, 127, 1033}, p.root.node.Int("LocaleID", 0))
}

// sharedSchemas declares the columns that several sources have, once.
func (p *pass) sharedSchemas() (schemas []*block) {
	const fewest = 3
	isColumn := func(b *block) bool { return b.keyword() == "column" }
	alike := map[string][]*block{}
	var keys []string
	for _, source := range p.sources {
		if first := slices.IndexFunc(source.body, isColumn); first >= 0 && len(source.body)-first >= fewest {
			var columns page
			columns.write(source.body[first:], nil, false)
			key := string(columns.text())
			if alike[key] = append(alike[key], source); len(alike[key]) == 2 {
				keys = append(keys, key)
			}
		}
	}
	for _, key := range keys {
		name, _, _ := strings.Cut(strings.TrimPrefix(alike[key][0].head, "source "), ":")
		name = p.schemaName(name)
		schema := braces("schema %s", name)
		for _, source := range alike[key] {
			first := slices.IndexFunc(source.body, isColumn)
			schema.body, schema.origin, source.body = slices.Clone(source.body[first:]), alike[key][0].origin, source.body[:first]
			source.set("schema", name)
		}
		schemas = append(schemas, schema)
	}
	return schemas
}

// schemaName is in the capitals that schemas have by custom.
func (p *pass) schemaName(snake string) string {
	var name strings.Builder
	for word := range strings.SplitSeq(snake, "_") {
		if letters := []rune(word); len(letters) > 0 {
			fmt.Fprint(&name, strings.ToUpper(string(letters[0])), string(letters[1:]))
		}
	}
	return p.declared.fresh(name.String()+"Row", p.stepNames)
}

// annotations reads the designer's notes, which are in a document within the document.
func annotations(root *model.Node) map[string][]string {
	notes := map[string][]string{}
	layout, _ := model.Parse([]byte(root.Get("DesignTimeProperties"))) // SSIS too does without a damaged one
	for _, note := range layout.Below("AnnotationLayout") {
		notes[note.Get("ParentId")] = append(notes[note.Get("ParentId")], commentLines(note.Get("Text"))...)
	}
	// Formats 2 and 3 have a document for each container, with another inside.
	for _, holder := range root.All("PackageVariable") {
		_, text, _ := strings.Cut(holder.Get("PackageVariableValue"), "<dwd:Layout>")
		layout, _ := model.Parse([]byte(text))
		for _, control := range layout.Below("ddscontrol") {
			for _, property := range control.Below("property") {
				if value, _ := property.Attr("value"); property.Get("name") == "Text" {
					notes[holder.Name()] = append(notes[holder.Name()], commentLines(value)...)
				}
			}
		}
	}
	return notes
}
