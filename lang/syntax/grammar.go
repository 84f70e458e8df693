package syntax

import (
	"errors"
	"io"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// headGrammar names the grammar of what stands between a keyword and its value or body.
type headGrammar uint8

const (
	noHead headGrammar = iota
	nameOnly
	twoNames
	typedName
	signature
	eventName
	references
	stepPath
)

type nameSyntax struct {
	Name lexer.Token `parser:"@Word"`
}

type twoNamesSyntax struct {
	Name   lexer.Token `parser:"@Word ':'"`
	Second lexer.Token `parser:"@Word"`
}

type typedNameSyntax struct {
	Name lexer.Token `parser:"@(Word | String)"`
	Type *typeSyntax `parser:"(':' @@)?"`
}

type signatureSyntax struct {
	Name   lexer.Token       `parser:"@Word"`
	Params []parameterSyntax `parser:"'(' (@@ (',' (?! ',') @@?)*)? ')'"`
	Result *typeSyntax       `parser:"':' @@"`
}

type parameterSyntax struct {
	Name lexer.Token `parser:"@Word ':'"`
	Type *typeSyntax `parser:"@@"`
}

type eventSyntax struct {
	Name     lexer.Token `parser:"@Word"`
	Variable lexer.Token `parser:"('(' @Word ')')?"`
}

type referencesSyntax struct {
	Refs []referenceSyntax `parser:"@@ (',' @@)*"`
}

type referenceSyntax struct {
	Name   lexer.Token `parser:"@Word"`
	Member lexer.Token `parser:"('.' @Word)?"`
}

type stepPathSyntax struct {
	Parts []pathPartSyntax `parser:"@@ ('/' @@)*"`
	Kind  lexer.Token      `parser:"(':' @Word)?"`
}

type pathPartSyntax struct {
	Name lexer.Token `parser:"@Word"`
}

type typeSyntax struct {
	Tokens   []lexer.Token
	Args     []typeArgSyntax `parser:"Word ('(' @@ (',' @@)* ')')?"`
	Elem     *typeSyntax     `parser:"('<' @@ '>')?"`
	Nullable bool            `parser:"@'?'?"`
}

type typeArgSyntax struct {
	Number lexer.Token `parser:"@Number"`
}

var (
	nameGrammar       = build[nameSyntax]()
	twoNamesGrammar   = build[twoNamesSyntax]()
	typedNameGrammar  = build[typedNameSyntax]()
	signatureGrammar  = build[signatureSyntax]()
	eventGrammar      = build[eventSyntax]()
	referencesGrammar = build[referencesSyntax]()
	stepPathGrammar   = build[stepPathSyntax]()
)

// grammar parses heads, each outline once.
type grammar[G any] struct {
	parser *participle.Parser[G]
	parsed sync.Map // headOutline → *G
}

// headOutline is all that a grammar sees of a short head: the kind of each token, or the sign itself.
type headOutline [16]byte

func outlineOf(head []token) (outline headOutline, fits bool) {
	if len(head) > len(outline) {
		return outline, false
	}
	for i := 1; i < len(head); i++ {
		outline[i] = byte(head[i].kind)
		if head[i].kind == signToken && len(head[i].text) == 1 {
			outline[i] = head[i].text[0]
		}
	}
	return outline, true
}

// build turns lookahead off, so that an error lies at the first wrong token.
func build[G any]() *grammar[G] {
	return &grammar[G]{parser: participle.MustBuild[G](participle.Lexer(&headLexer{}), participle.UseLookahead(0))}
}

// headLexer feeds participle the tokens of a head, after its keyword. A token's
// Pos.Offset is its index in the head.
type headLexer struct {
	head []token
	at   int
}

func (*headLexer) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF":    lexer.EOF,
		"Word":   lexer.TokenType(wordToken),
		"Number": lexer.TokenType(numberToken),
		"String": lexer.TokenType(stringToken),
	}
}

func (l *headLexer) Lex(string, io.Reader) (lexer.Lexer, error) { return l, nil }

func (l *headLexer) Next() (lexer.Token, error) {
	l.at++
	if l.at >= len(l.head) {
		return lexer.EOFToken(lexer.Position{Offset: len(l.head)}), nil
	}
	t := &l.head[l.at]
	return lexer.Token{Type: lexer.TokenType(t.kind), Value: t.text, Pos: lexer.Position{Offset: l.at}}, nil
}

// match parses a head and hands it to use. It returns 0, or else the index of
// the first wrong token, which is len(head) if the head ends too early.
// What use gets is shared by heads of one outline, so it must take the text of tokens from head.
func match[G any](g *grammar[G], head []token, use func(*G)) int {
	outline, fits := outlineOf(head)
	if known, ok := g.parsed.Load(outline); ok && fits {
		use(known.(*G))
		return 0
	}
	tokens, err := lexer.Upgrade(&headLexer{head: head})
	if err == nil {
		var parsed *G
		if parsed, err = g.parser.ParseFromLexer(tokens); err == nil {
			if fits {
				g.parsed.Store(outline, parsed)
			}
			use(parsed)
			return 0
		}
	}
	if placed, ok := errors.AsType[participle.Error](err); ok {
		return max(placed.Position().Offset, 1)
	}
	return 1
}
