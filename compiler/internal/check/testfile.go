package check

import (
	"maps"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

// A test is checked by checking its package again, with the test's statements put in the
// place of those that they replace. So a replacement sees what the original saw.

var (
	badTest   = codes.Declare("bad-test", "A test file has no test, or the package that it tests does not compile.")
	emptyTest = codes.Declare("empty-test", "A test expects nothing.")
)

const setupName = "test setup"

// testFile checks the tests of one package.
type testFile struct {
	*checker // holds the mistakes
	source   *diag.Source
	subject  *checker
	parts    []*named
}

// testCase is one test while it is checked.
type testCase struct {
	*testFile
	*ir.Test
	stmt     *syntax.Statement
	edits    map[string]*edits   // by the path of the calling task
	checked  map[string]*checker // likewise
	treated  map[string]*syntax.Statement
	readings []*step
}

// Tests checks a test file. The error says that it cannot be read.
func Tests(catalog *spec.Catalog, files Files, path string) ([]*ir.Test, []diag.Diagnostic, error) {
	file, mistakes, err := files.Parse(path)
	if err != nil {
		return nil, nil, err
	}
	p := &program{catalog: catalog, files: parsingOnce(files), packages: map[string]*checker{}}
	f := &testFile{checker: &checker{program: p, path: path, mistakes: slices.Clone(mistakes), reported: map[report]bool{}}, source: file.Source}
	var tests []*ir.Test
	if f.openSubject(file) {
		tests = f.checkTests(file.Statements)
	}
	f.mistakes.Sort()
	if f.mistakes.HasErrors() {
		tests = nil
	}
	return tests, f.mistakes, nil
}

// openTests returns an empty library with the mistakes of a test file, or nil for another file.
func (p *program) openTests(path string) (*checker, error) {
	files := p.files
	file, _, err := files.Parse(path)
	if err != nil || !file.IsTest() {
		return nil, err
	}
	p.files.Parse = func(string) (*syntax.File, diag.List, error) {
		_, mistakes, err := Tests(p.catalog, Files{Read: files.Read, Parse: files.Parse}, path)
		return &syntax.File{Source: file.Source}, mistakes, err
	}
	return p.open(path)
}

// parsingOnce gives each file one tree, so that a statement's address identifies it.
func parsingOnce(files Files) Files {
	type parsed struct {
		file     *syntax.File
		mistakes diag.List
	}
	known, parse := map[string]parsed{}, files.Parse
	files.Parse = func(path string) (*syntax.File, diag.List, error) {
		if p, ok := known[absolute(path)]; ok {
			return p.file, p.mistakes, nil
		}
		file, mistakes, err := parse(path)
		if err == nil {
			known[absolute(path)] = parsed{file, mistakes}
		}
		return file, mistakes, err
	}
	return files
}

func (f *testFile) openSubject(file *syntax.File) bool {
	at, path := diag.Span{Source: file.Source}, strings.TrimSuffix(f.path, syntax.TestSuffix)+".pkg"
	first := slices.IndexFunc(file.Statements, func(s *syntax.Statement) bool { return s.Keyword == syntax.Test })
	if first < 0 {
		f.errorf(badTest, at, "add `test NAME { … }`", "this test file has no test")
		return false
	}
	at = file.Statements[first].KeywordSpan
	c, err := f.open(path)
	if err != nil || c.library {
		f.errorf(badTest, at, "name the file after its package: NAME_test.pkg tests NAME.pkg, in the same folder", "there is no package %s to test", path)
		return false
	}
	for i := 0; i < len(f.queue); i++ { //nolint:intrange // a check adds the packages that it calls
		f.queue[i].checkStep(f.queue[i].root)
		f.queue[i].checkTransactions(f.queue[i].root, nil)
		f.queue[i].checkQueues()
	}
	f.checkRecursion()
	if broken := c.firstError(map[*checker]bool{}); broken != nil {
		f.report(diag.Errorf(badTest, at, "the package %s does not compile", c.name).
			WithRemedy("mend it; `pkgc check %s` lists its mistakes", path).WithNote(broken.Span, "%s", broken.Message))
		return false
	}
	f.subject = c
	f.parts = []*named{{what: "package", written: c.name, owner: c, step: c.root}}
	f.listParts(c, c.root, "", []*checker{c})
	return true
}

func (f *testFile) checkTests(lines []*syntax.Statement) (tests []*ir.Test) {
	var shared, own []*syntax.Statement
	for _, line := range lines {
		if line.Keyword == syntax.Test {
			own = append(own, line)
		} else {
			shared = append(shared, line)
		}
	}
	for _, stmt := range f.distinctLines(own) {
		t := &testCase{
			testFile: f, stmt: stmt, edits: map[string]*edits{}, checked: map[string]*checker{}, treated: map[string]*syntax.Statement{},
			Test: &ir.Test{Name: stmt.Name.Text, File: f.subject.path, Packages: map[string]*ir.Package{}, Treatments: map[string]ir.Treatment{}},
		}
		t.check(slices.Concat(shared, stmt.Body))
		tests = append(tests, t.Test)
	}
	return tests
}

func (t *testCase) check(lines []*syntax.Statement) {
	root := t.editsOf("", t.subject)
	setup := t.synthetic(syntax.Sequence, setupName)
	var expects []*syntax.Statement
	for _, line := range lines {
		switch {
		case line.Broken:
			t.faults++
		case line.Keyword == syntax.Set:
			t.setParameter(line)
		case line.Keyword == syntax.Replace, line.Keyword == syntax.Keep:
			t.treat(line)
		case line.Keyword == syntax.Expect:
			expects = append(expects, line)
		case line.Keyword == syntax.Task, line.Keyword == syntax.Dataflow:
			setup.Body = append(setup.Body, line)
		default:
			t.errorf(misplaced, line.KeywordSpan, "use set, replace, keep, expect, task or dataflow; a parameter is given with `set NAME = …`",
				"a test takes no %s line", line.Keyword)
		}
	}
	if !slices.ContainsFunc(t.stmt.Body, func(s *syntax.Statement) bool { return s.Keyword == syntax.Expect || s.Broken }) {
		t.errorf(emptyTest, t.stmt.Name.Span, "add an expect line, such as `expect "+t.subject.name+": succeeded`", "the test %q expects nothing", t.Name)
	}
	t.checkRequiredParameters(lines)
	root.added = append(root.added, setup)
	for i, line := range expects {
		if t.readsSource(line) {
			root.added = append(root.added, t.readingOf(line, i))
		}
	}
	for _, call := range slices.Sorted(maps.Keys(t.edits)) {
		t.recheck(call)
	}
	if t.checked[""] == nil {
		return
	}
	for i, line := range expects {
		t.expect(line, i)
	}
	for _, call := range slices.Sorted(maps.Keys(t.checked)) {
		t.gather(t.checked[call])
	}
}

func (t *testCase) synthetic(keyword syntax.Keyword, name string) *syntax.Statement {
	at := t.stmt.Name.Span
	return &syntax.Statement{Keyword: keyword, KeywordSpan: at, Span: at, Name: syntax.Ident{Text: name, Span: at}}
}

// recheck checks a package with the test's edits.
func (t *testCase) recheck(call string) {
	e := t.edits[call]
	folder := t.synthetic(syntax.Param, ir.TestFolder)
	folder.Type = &syntax.Type{Name: syntax.Ident{Text: "path", Span: folder.Span}, Span: folder.Span}
	p := &program{catalog: t.catalog, files: e.applyTo(t.files, folder), packages: map[string]*checker{}}
	c, err := p.open(e.original.path)
	if err != nil {
		t.unreadable(t.stmt.Name.Span, e.original.path, err)
		return
	}
	// A call back to this package is of the package as it is written.
	p.files = t.files
	delete(p.packages, absolute(c.path))
	c.fileNames[t.source] = LibraryName(c.path, t.path)
	c.checkStep(c.root)
	if call == "" {
		t.takeOwnSteps(c, len(e.added))
	}
	c.checkTransactions(c.root, nil)
	t.checked[call], t.Packages[call] = c, &ir.Package{Version: ir.Version, Name: c.name, Root: c.root.Step}
}

// takeOwnSteps moves the last steps of the package, which are the test's, to Before and After.
func (t *testCase) takeOwnSteps(c *checker, count int) {
	root, rest := c.root, len(c.root.children)-count
	alone := func(steps []*ir.Step) *ir.Package {
		return &ir.Package{Version: ir.Version, Name: c.name, Root: &ir.Step{
			Form: ir.Root, Name: c.name, Pos: root.Pos, Steps: slices.Clone(steps),
			Variables: slices.Clone(root.Variables), Connections: root.Connections,
		}}
	}
	t.Before, t.After, t.readings = alone(root.Steps[rest:rest+1]), alone(root.Steps[rest+1:]), root.children[rest+1:]
	for _, own := range root.children[rest:] {
		c.checkTransactions(own, nil)
	}
	root.children, root.Steps = root.children[:rest], root.Steps[:rest]
}

// gather takes over the mistakes that the test has caused.
func (t *testCase) gather(c *checker) {
	for _, d := range c.mistakes {
		isReading := func(s *step) bool { return s.stmt.Name.Span == d.Span }
		switch {
		case d.Code == unreadOutput && slices.ContainsFunc(t.readings, isReading):
		case d.Span.Source == t.source:
			t.report(d)
		case d.Severity == diag.Error:
			t.report(diag.Errorf(d.Code, t.stmt.Name.Span, "with this test's replacements, %s", d.Message).
				WithRemedy("%s", d.Remedy).WithNote(d.Span, "the package needs it here"))
		}
	}
}

func (t *testCase) setParameter(line *syntax.Statement) {
	sym := t.subject.root.names[line.Name.Text]
	if sym == nil || sym.sort != paramSort {
		t.errorf(unknownProperty, line.Name.Span, t.choose(line.Name.Text, t.subject.root.visible(is(paramSort))),
			"the package %s has no parameter %q", t.subject.name, line.Name.Text)
		return
	}
	t.once("set "+line.Name.Text, line)
	given := *sym.stmt
	given.Value = line.Value
	t.edits[""].swaps[sym.stmt] = &given
}

// once reports a second line about one thing. A test's own line may override one of the file.
func (t *testCase) once(key string, line *syntax.Statement) {
	if first := t.treated[key]; first != nil && slices.Contains(t.stmt.Body, first) == slices.Contains(t.stmt.Body, line) {
		t.duplicate(line.Name, first.Name.Span, "the name", "remove one of them")
	}
	t.treated[key] = line
}

func (t *testCase) checkRequiredParameters(lines []*syntax.Statement) {
	for _, sym := range t.subject.root.declared {
		name := sym.name.Text
		meant := func(line *syntax.Statement) bool {
			return line.Keyword == syntax.Set && (line.Name.Text == name || t.subject.root.names[line.Name.Text] == nil)
		}
		if sym.sort == paramSort && sym.stmt.Value == nil && !sym.typ.Nullable && !slices.ContainsFunc(lines, meant) {
			t.errorf(missingProperty, t.stmt.Name.Span, "add `set "+name+" = …`", "the package %s needs its parameter %q", t.subject.name, name)
		}
	}
}
