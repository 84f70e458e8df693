package convert

import (
	"regexp"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
)

// markers respells the parameter markers of SQL as :name. The SQL may come in pieces.
type markers struct {
	// ordered has the names for ? in turn, and named those for @name, by that in lower case.
	ordered []string
	named   map[string]string
	// met counts the question marks.
	met int
	// closer ends the string, the comment or the quoted name that the last piece ended in.
	closer string
	inCall bool
	// respelled is set once a marker is.
	respelled bool
}

var (
	closers = map[string]string{"'": "'", `"`: `"`, "[": "]", "--": "\n", "/*": "*/"}
	sqlWord = regexp.MustCompile(`^(?:--|/\*|[@\pL\pN_#$]+|(?s:.))`)
)

func (m *markers) rewrite(sql string) string {
	var out strings.Builder
	for sql != "" {
		if m.closer != "" {
			inside, rest, closed := strings.Cut(sql, m.closer)
			if out.WriteString(inside); closed {
				out.WriteString(m.closer)
				m.closer = ""
			}
			sql = rest
			continue
		}
		word := sqlWord.FindString(sql)
		sql = sql[len(word):]
		out.WriteString(m.respell(word, sql))
	}
	return out.String()
}

func (m *markers) respell(word, rest string) string {
	m.closer = closers[word]
	switch lower := strings.ToLower(word); lower {
	case "exec", "execute":
		m.inCall = true
	case ";", "select", "set", "if", "update", "insert", "delete", "declare", "while":
		m.inCall = false
	case "?":
		if m.met++; m.met > len(m.ordered) {
			break
		}
		m.respelled = true
		if next := sqlWord.FindString(rest); isDotted(next) || next == "." {
			return ":" + m.ordered[m.met-1] + " "
		}
		return ":" + m.ordered[m.met-1]
	default:
		// In a call, @name = is the procedure's own parameter.
		if name := m.named[lower]; name != "" && (!m.inCall || !strings.HasPrefix(strings.TrimSpace(rest), "=")) {
			m.respelled = true
			return ":" + name
		}
	}
	return word
}

// sql returns a property that holds SQL: its expression, or else the variable that it names, or else what is stored.
func (s *site) sql(property, variableName, stored string, m *markers) expression.Value {
	text, computed := s.take(property)
	hasParameters := len(m.ordered)+len(m.named) > 0
	if name, isLone := expression.LoneVariable(text); isLone && hasParameters {
		variableName, computed = name, false
	}
	if !computed && variableName != "" {
		if !hasParameters {
			return s.variableText(variableName)
		}
		text, stored = s.writeOut(variableName)
		computed = text != ""
	}
	var v expression.Value
	if computed {
		var err error
		if v, err = expression.Rewritten(text, s, m.rewrite); err != nil {
			s.failf("the expression %s cannot be translated: %v", excerpt(text), err)
		} else if hasParameters && !m.respelled {
			s.failf("it has parameters, and an expression hides their markers; write each as :name")
		}
	} else {
		v = s.literal(m.rewrite(strings.TrimSpace(stored)))
	}
	if len(m.ordered) > 0 && m.met > 0 && m.met != len(m.ordered) { // with no marker, they are left over and unused
		s.failf("its SQL has %d markers for %d parameters", m.met, len(m.ordered))
	}
	return expression.Required(v)
}

// writeOut returns the expression or the text of a variable, in which markers have to be respelled.
func (s *site) writeOut(name string) (computed, stored string) {
	v := s.findVariable(name)
	if v == nil || v.changes() || v.configured || v.secret {
		s.failf("it has parameters, and its SQL is in %s, which only the run fills", name)
		return "", ""
	}
	s.writtenOut = append(s.writtenOut, v)
	s.Differs("Its SQL is written out with :name for its markers, so setting " + v.path.Variable + " does not change it.")
	return v.expression, v.stored
}

// bound returns the name by which SQL takes a value, and declares one if the value has none.
func (s *site) bound(variableName string, v expression.Value) string {
	if isDotted(v.Text) && v.Text != "false" {
		return v.Text
	}
	return s.alias(variableName, v)
}

func (s *site) alias(variableName string, v expression.Value) string {
	if s.err != nil {
		return ""
	}
	return s.task().parent.local(variableName[strings.LastIndex(variableName, ":")+1:], v).Text
}
