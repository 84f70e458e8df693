package syntax

import "pkgflow/lang/diag"

// Lexeme is a word, a literal, a sign or a comment, as it is written.
type Lexeme struct {
	Text string
	Span diag.Span

	Comment bool
	Word    bool // a name, a keyword, or an operator such as and
	// WantsOperand says that an expression cannot end here: it is an operator, a comma or an opening bracket.
	WantsOperand bool
}

// Lexemes returns all of a text but its spacing, in order.
func Lexemes(src *diag.Source) []Lexeme {
	tokens, comments := scan(src, new(reporter), nil)
	all := make([]Lexeme, 0, len(tokens)+len(comments))
	for i := range tokens {
		t := &tokens[i]
		for ; len(comments) > 0 && comments[0].span.Start.Offset < t.span.Start.Offset; comments = comments[1:] {
			all = append(all, Lexeme{Text: comments[0].text, Span: comments[0].span, Comment: true})
		}
		if t.kind != endToken {
			all = append(all, Lexeme{Text: t.text, Span: t.span, Word: t.kind == wordToken, WantsOperand: t.wantsOperand()})
		}
	}
	return all
}
