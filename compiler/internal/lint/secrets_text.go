package lint

import (
	"strings"

	"pkgflow/compiler/internal/password"
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// traceText searches a literal, or the text that a + b + c gives.
func (t *tracer) traceText(e *ir.Expr, as role) (locals []local) {
	pieces := t.pieces(e, nil)
	var text strings.Builder
	for _, piece := range pieces {
		text.WriteString(t.shown(piece, e))
	}
	found := passwordsAs(text.String(), as)
	start := 0
	for _, piece := range pieces {
		shown := t.shown(piece, e)
		end := start + len(shown)
		for len(found) > 0 && found[0][1] <= start {
			found = found[1:]
		}
		switch {
		case piece == e || shown != password.Gap:
			for i := 0; i < len(found) && found[i][0] < end && shown != ""; i++ {
				t.mark(piece, password.Range{max(found[i][0], start) - start, min(found[i][1], end) - start})
			}
		case len(found) > 0 && found[0][0] < end:
			locals = append(locals, t.trace(piece, asPassword)...)
		case as == asAuthorization:
			locals = append(locals, t.trace(piece, asText)...)
		default:
			locals = append(locals, t.trace(piece, as)...)
		}
		start = end
	}
	return locals
}

func passwordsAs(text string, as role) []password.Range {
	switch as {
	case asPassword:
		return password.Merged([]password.Range{{0, len(text)}})
	case asAuthorization:
		scheme, _, found := strings.Cut(text, " ")
		if !found {
			return passwordsAs(text, asPassword)
		}
		return password.Merged([]password.Range{{len(scheme) + 1, len(text)}})
	default:
		return password.Merged(password.In(text, as == asSQL))
	}
}

// pieces is joined, but leaves whole what is large and has other users, so that the search stays linear.
func (t *tracer) pieces(e *ir.Expr, pieces []*ir.Expr) []*ir.Expr {
	if e.Op == ir.Literal {
		return append(pieces, e)
	}
	for _, arg := range e.Args {
		if arg.Op == ir.Add && arg.Type.Kind == types.String && !t.apart(arg) && !t.declared.Places[arg.Pos] {
			pieces = t.pieces(arg, pieces)
		} else {
			pieces = append(pieces, arg)
		}
	}
	return pieces
}

// shown is what a piece adds to the text of the whole.
func (t *tracer) shown(piece, whole *ir.Expr) string {
	if piece.Op != ir.Literal || piece != whole && t.apart(piece) {
		return password.Gap
	}
	return piece.Value.Str
}

const heaviest = 1000

func (t *tracer) apart(e *ir.Expr) bool { return t.users[e] > 1 && t.weight(e) > heaviest }

func (t *tracer) weight(e *ir.Expr) int {
	const ofNode = 10
	weight, known := t.weights[e]
	if !known {
		weight = ofNode + len(e.Value.Str)
		for _, arg := range e.Args {
			weight = min(weight+t.weight(arg), heaviest+1)
		}
		t.weights[e] = weight
	}
	return weight
}
