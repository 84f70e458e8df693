package sqltext

import (
	"fmt"
	"strings"

	"pkgflow/compiler/spec"
)

// parser reads the plain part of SQL, for column lineage. At anything else it fails, and the whole
// statement is then unknown: it never skips what it does not understand.
type parser struct {
	text   string
	syntax spec.SQLSyntax
	all    []lexeme
	next   int
	depth  int
	// problem is set by the first failure, after which there seem to be no more lexemes.
	problem string
}

// deepestSQL bounds the nesting of queries and expressions.
const deepestSQL = 200

// span is a stretch of the text.
type span struct{ start, end int }

func (p *parser) peek(ahead int) lexeme {
	if i := p.next + ahead; p.problem == "" && i >= 0 && i < len(p.all) {
		return p.all[i]
	}
	return lexeme{at: len(p.text)}
}

func (p *parser) sees(words ...string) bool { return p.peek(0).is(words...) }
func (p *parser) atEnd() bool               { return p.peek(0).text == "" }

// take passes one of the words, if it comes next.
func (p *parser) take(words ...string) bool {
	if !p.sees(words...) {
		return false
	}
	p.next++
	return true
}

// takeAll passes the words, if they come next in this order.
func (p *parser) takeAll(words ...string) bool {
	for i, word := range words {
		if !p.peek(i).is(word) {
			return false
		}
	}
	p.next += len(words)
	return true
}

func (p *parser) expect(words ...string) {
	if !p.take(words...) {
		p.fail()
	}
}

func (p *parser) fail() {
	if l := p.peek(0); l.text == "" {
		p.failf("the SQL ends where more was expected")
	} else if strings.ContainsAny(l.text, `'"$`) { // it may be a password
		p.failf("the SQL is not followed from a quoted text on")
	} else {
		p.failf("the SQL is not followed from %q on", l.text)
	}
}

func (p *parser) failf(format string, args ...any) {
	if p.problem == "" {
		p.problem = fmt.Sprintf(format, args...)
	}
}

// nest counts a level, until its result is called.
func (p *parser) nest() func() {
	if p.depth++; p.depth > deepestSQL {
		p.failf("the SQL nests more than %d deep", deepestSQL)
	}
	return func() { p.depth-- }
}

// since returns the span from an offset to the end of the last lexeme that was passed.
func (p *parser) since(start int) span {
	last := p.peek(-1)
	return span{start, max(start, last.at+len(last.text))}
}

// touches reports whether no space stands before the next lexeme.
func (p *parser) touches() bool {
	last := p.peek(-1)
	return !p.atEnd() && last.at+len(last.text) == p.peek(0).at
}

func (p *parser) skipParentheses() {
	if p.sees("(") {
		p.next = min(closing(p.all, p.next)+1, len(p.all))
	}
}

func (p *parser) isText(l lexeme) bool {
	return l.text != "" && (l.text[0] == '\'' || l.text[0] == '"' && p.syntax.BackslashEscapes ||
		p.syntax.DollarQuotes && (len(l.text) > 1 && l.text[0] == '$' || strings.HasPrefix(strings.ToLower(l.text), "e'")))
}

var reserved = wordSet(`select from where group having order union intersect except on using join inner left right full cross natural outer
	and or not in is like between as when then else end into set values with limit returning for by asc desc insert update delete
	fetch option straight_join pivot unpivot tablesample`)

// softWords may name a column, but are not taken for an alias without AS.
var softWords = wordSet(strings.Join(statementWords, " ") + ` offset window output apply indexed force ignore partition lock qualify minus
	default do`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (p *parser) seesName() bool {
	l := p.peek(0)
	return l.isName && !p.isText(l) && !reserved[strings.ToLower(l.text)]
}

func (p *parser) name() string {
	l := p.peek(0)
	if !l.isName && !p.isText(l) {
		p.fail()
		return ""
	}
	p.next++
	return unquote(l.text)
}

func unquote(name string) string {
	if len(name) < 2 || !strings.ContainsRune("\"[`'", rune(name[0])) {
		return name
	}
	closer := name[len(name)-1:]
	return strings.ReplaceAll(name[1:len(name)-1], closer+closer, closer)
}

// names reads (a, b), if a parenthesis comes next that starts no query.
func (p *parser) names() (names []string) {
	if !p.sees("(") || p.peek(1).is("select", "with", "(") {
		return nil
	}
	for p.next++; len(names) == 0 || p.take(","); {
		names = append(names, p.name())
	}
	p.expect(")")
	return names
}

func (p *parser) alias() string {
	if p.take("as") || p.seesName() && !softWords[strings.ToLower(p.peek(0).text)] {
		return p.name()
	}
	return ""
}

// table reads a table's name, and returns it as it is written.
func (p *parser) table() string {
	name, end := tableName(p.all, p.next)
	if name == "" || p.problem != "" || !p.sees("#", "@") && !p.seesName() {
		p.fail()
		return ""
	}
	p.next = end
	return name
}
