package syntax

import (
	"errors"
	"io"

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

// build turns lookahead off, so that an error lies at the first wrong token.
func build[G any]() *participle.Parser[G] {
	return participle.MustBuild[G](participle.Lexer(&headLexer{}), participle.UseLookahead(0))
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
func match[G any](grammar *participle.Parser[G], head []token, use func(*G)) int {
	tokens, err := lexer.Upgrade(&headLexer{head: head})
	if err == nil {
		var parsed *G
		if parsed, err = grammar.ParseFromLexer(tokens); err == nil {
			use(parsed)
			return 0
		}
	}
	if placed, ok := errors.AsType[participle.Error](err); ok {
		return max(placed.Position().Offset, 1)
	}
	return 1
}
