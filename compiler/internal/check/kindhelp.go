package check

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

var _ spec.Checker = (*body)(nil)

func (b *body) spanOf(property string) diag.Span {
	switch line := b.written[property]; {
	case line == nil:
		return b.stmt.Name.Span
	case line.Keyword == syntax.Property && line.Value != nil:
		return line.Value.Span()
	default:
		return line.Name.Span
	}
}

func (b *body) Errorf(property, remedy, format string, args ...any) {
	b.c.errorf(badProperty, b.spanOf(property), remedy, format, args...)
}

func (b *body) Warnf(property, remedy, format string, args ...any) {
	b.c.report(diag.Warningf(doubtfulProperty, b.spanOf(property), format, args...).WithRemedy("%s", remedy))
}

func (b *body) Given(property string) bool { return b.written[property] != nil }

func (b *body) Known(property string) bool {
	if value := b.caseValues[property]; value != nil {
		_, ok := b.c.constant(value)
		return ok
	}
	given, p := ir.Find(b.instance.Properties, property), spec.Find(b.kind.Properties, property)
	if given == nil || p.Form != spec.FormValue && p.Form != spec.FormMap {
		return true
	}
	_, ok := b.c.constant(given.Value)
	return ok
}

func (b *body) Dynamic() bool { return b.dynamic }

func (b *body) Inputs() []spec.Port { return b.inputs }

func (b *body) CommitsWhole(property string) { b.whole = property }

func (b *body) KindOf(connection spec.Connection) *spec.Kind { return b.connections[connection.Ref] }

func (b *body) Resolve(property string, offset int, name string) (types.Type, bool) {
	return b.resolveIn(b.env, property, offset, name)
}

func (b *body) ResolveInRow(property string, offset int, name string) (types.Type, bool) {
	b.c.files.notes.noteSQL(b)
	return b.resolveIn(b.rowEnv(b.inputs), property, offset, name)
}

func (b *body) resolveIn(e env, property string, offset int, name string) (types.Type, bool) {
	at := b.spanWithin(property, offset, name)
	parts := strings.Split(name, ".")
	var x syntax.Expr = &syntax.Name{Node: syntax.Node{At: at}, Text: parts[0]}
	for _, part := range parts[1:] {
		x = &syntax.Member{Node: syntax.Node{At: at}, X: x, Name: syntax.Ident{Text: part, Span: at}}
	}
	v := b.c.expression(e, x)
	if !v.invalid() && !b.c.foundByName(e, v, name) {
		return types.Type{}, false
	}
	if e.reader != nil && !v.invalid() {
		e.reader.bound = append(e.reader.bound, v.Expr)
	}
	return v.Type, !v.invalid()
}

// spanWithin finds a name in a property's text. Where escapes have moved it, the whole value stands for it.
func (b *body) spanWithin(property string, offset int, name string) diag.Span {
	whole := b.spanOf(property)
	source, start := b.sources[property], offset
	if source == nil {
		source, start = whole.Source, whole.Start.Offset+len(`"`)+offset
	}
	if start < 0 || start > len(source.Text) {
		return whole
	}
	if strings.HasPrefix(source.Text[start:], ":") {
		start++
	}
	if !strings.HasPrefix(source.Text[start:], name) {
		return whole
	}
	return source.Span(start, start+len(name))
}

func (b *body) ReadFile(property string) (string, bool) {
	path, ok := b.literalPath(property)
	if !ok {
		return "", false
	}
	data, err := b.c.files.Read(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		b.c.unreadable(b.spanOf(property), path, err)
		return "", false
	}
	if b.sources == nil {
		b.sources = map[string]*diag.Source{}
	}
	ir.Find(b.instance.Properties, property).Digest = Digest(data)
	b.sources[property] = diag.NewSource(path, string(data))
	return string(data), true
}

// Digest is that of an ir.Property.
func Digest(data []byte) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))))
}

// literalPath returns the file that a property names, if that is known before the run.
func (b *body) literalPath(property string) (string, bool) {
	given := ir.Find(b.instance.Properties, property)
	if given == nil || given.Value == nil {
		return "", false
	}
	path, ok := b.c.constant(given.Value)
	return path.Str, ok && !path.Null
}
