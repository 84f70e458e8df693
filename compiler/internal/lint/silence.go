package lint

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"pkgflow/compiler/internal/check"
	"pkgflow/lang/diag"
	"pkgflow/lang/syntax"
)

const ignoreForm = "write it as `// pkgc:ignore CODE: the reason`"

// silence drops the warnings that comments name, and reports the comments that are wrong.
func (l *linter) silence() {
	var idle diag.List
	for _, file := range l.Files {
		for _, comment := range file.Comments {
			codes := l.readIgnore(comment)
			if len(codes) == 0 {
				continue
			}
			covered := coveredBy(comment, file)
			for _, code := range codes {
				before := len(l.found)
				l.found = slices.DeleteFunc(l.found, func(d diag.Diagnostic) bool {
					return d.Code.Name == code && d.Span.File() == covered.File() &&
						d.Span.Start.Offset >= covered.Start.Offset && d.Span.Start.Offset < covered.End.Offset
				})
				if len(l.found) == before && l.hasSeenAll(file, covered) {
					idle = append(idle, diag.Warningf(unusedIgnore, comment, "there is no %s here to silence", code).
						WithRemedy("remove the comment, or put it directly above the statement that it is about"))
				}
			}
		}
	}
	l.found = append(l.found, idle...)
}

// hasSeenAll is false where another check could find what this one has not.
func (l *linter) hasSeenAll(file *syntax.File, covered diag.Span) bool {
	if l.Root == nil || file != l.Own {
		return false
	}
	return !l.Library || !slices.ContainsFunc(file.Statements, func(s *syntax.Statement) bool {
		return s.Keyword != syntax.Connection && s.Span.Start.Offset <= covered.Start.Offset && covered.Start.Offset < s.Span.End.Offset
	})
}

// readIgnore returns the codes of a sound pkgc:ignore comment.
func (l *linter) readIgnore(comment diag.Span) (codes []string) {
	directive, ok := strings.CutPrefix(strings.TrimLeft(comment.Text(), "/ \t"), syntax.DirectivePrefix)
	if !ok {
		return nil
	}
	refuse := func(remedy, format string, args ...any) []string {
		l.report(diag.Errorf(badIgnore, comment, format, args...).WithRemedy("%s", remedy))
		return nil
	}
	head, reason, _ := strings.Cut(directive, ":")
	codes = strings.Fields(strings.ReplaceAll(head, ",", " "))
	switch {
	case len(codes) == 0 || codes[0] != "ignore":
		return refuse(ignoreForm, "a comment that starts with pkgc: must go on with ignore")
	case len(codes) == 1:
		return refuse(ignoreForm, "this comment names no lint")
	case strings.TrimSpace(reason) == "":
		return refuse(ignoreForm, "this comment gives no reason after a colon")
	}
	for _, code := range codes[1:] {
		if problem, remedy := l.whyNotTunable(code); problem != "" {
			return refuse(remedy, "%s", problem)
		}
	}
	if slices.Contains(codes, unusedIgnore.Name) {
		return refuse("remove the comment that silences nothing", "%s cannot be silenced by a comment", unusedIgnore)
	}
	return codes[1:]
}

// whyNotTunable says what keeps a code from being silenced or given a severity, if anything does.
func (l *linter) whyNotTunable(code string) (problem, remedy string) {
	var names []string
	for _, tunable := range append(lints.All(), check.Warnings()...) {
		names = append(names, tunable.Name)
	}
	switch {
	case slices.Contains(names, code):
		return "", ""
	case slices.ContainsFunc(slices.Concat(l.Codes(), syntax.Codes()), func(c diag.Code) bool { return c.Name == code }):
		return code + " is an error of the compiler, which cannot be turned off or made a warning", "remove this, and mend the error"
	}
	remedy = "use one of: " + strings.Join(names, ", ")
	if near := diag.Nearest(code, names); near != "" {
		remedy = fmt.Sprintf("did you mean %q?", near)
	}
	return fmt.Sprintf("there is no lint %q", code), remedy
}

// coveredBy returns the statement that starts or ends on a comment's line, or else the next one.
// The package line stands for the whole file.
func coveredBy(comment diag.Span, file *syntax.File) diag.Span {
	covered, line := comment, comment.Start.Line
	for body := file.Statements; ; {
		i := sort.Search(len(body), func(i int) bool { return body[i].Span.End.Line >= line })
		if i == len(body) {
			return covered
		}
		s := body[i]
		switch {
		case s.Keyword == syntax.Package:
			return file.Source.Span(0, len(file.Source.Text))
		case s.Span.Start.Line >= line || s.Span.End.Line == line || s.BodySpan.IsZero() || s.BodySpan.Start.Line >= line:
			return s.Span
		}
		body = s.Body
	}
}
