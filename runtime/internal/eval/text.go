package eval

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// maxTextBytes stops a loop that doubles a string before it takes all the memory.
const maxTextBytes = 1 << 30

func joinText(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
	a, b := args[0].Strs, args[1].Strs
	for _, i := range rows {
		if len(a[i]) > maxTextBytes-len(b[i]) {
			faults.Add(i, vec.CodeOverflow, fmt.Sprintf("joining %d and %d bytes passes the limit of 1 GiB for one value; keep so much data in rows or a file", len(a[i]), len(b[i])))
			continue
		}
		start := len(out.Text)
		out.Text = append(append(out.Text, a[i]...), b[i]...)
		out.SetTail(i, start)
		if out.Type.Kind == types.Path && hasControl(out.Strs[i]) {
			faults.Add(i, vec.CodeConversion, controlInPath(out.Strs[i]))
		}
	}
}

func search(op ir.Op) plugin.Kernel {
	return func(out *vec.Vector, args []*vec.Vector, rows []int32, _ *vec.Faults) {
		result, text, part := out.Ints, args[0].Strs, args[1].Strs
		switch op {
		case ir.StartsWith:
			for _, i := range rows {
				result[i] = bit(strings.HasPrefix(text[i], part[i]))
			}
		case ir.EndsWith:
			for _, i := range rows {
				result[i] = bit(strings.HasSuffix(text[i], part[i]))
			}
		default:
			for _, i := range rows {
				result[i] = bit(strings.Contains(text[i], part[i]))
			}
		}
	}
}

// keptPatterns bounds the memory of patterns that come from a column.
const keptPatterns = 256

// matcher is ir.Matches.
type matcher struct {
	last     *regexp.Regexp
	compiled map[string]*regexp.Regexp
}

func (m *matcher) match(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
	for _, i := range rows {
		pattern := args[1].Strs[i]
		if err := m.use(pattern); err != nil {
			faults.Add(i, vec.CodeArgument, fmt.Sprintf("%s is not a regular expression (%.200v); write it in RE2's syntax, in backticks", quote(pattern), err))
			continue
		}
		out.Ints[i] = bit(m.last.MatchString(args[0].Strs[i]))
	}
}

func (m *matcher) use(pattern string) (err error) {
	if m.last != nil && m.last.String() == pattern {
		return nil
	}
	if m.last = m.compiled[pattern]; m.last != nil {
		return nil
	}
	if m.last, err = regexp.Compile(strings.Clone(pattern)); err != nil {
		return err
	}
	if m.compiled == nil || len(m.compiled) == keptPatterns {
		m.compiled = map[string]*regexp.Regexp{}
	}
	m.compiled[m.last.String()] = m.last
	return nil
}

func sliceCharacters(s string, from, to int64) string {
	count := utf8.RuneCountInString(s)
	start, end := sliceBounds(from, to, count)
	if count == len(s) {
		return s[start:end]
	}
	s = s[characterOffset(s, start):]
	return s[:characterOffset(s, end-start)]
}

func characterOffset(s string, characters int) int {
	for offset := range s {
		if characters == 0 {
			return offset
		}
		characters--
	}
	return len(s)
}

// quote shows text in a message, or its beginning if it is long.
func quote(s string) string {
	const shown = 200
	if end := characterOffset(s, shown); end < len(s) {
		return fmt.Sprintf("%q…", s[:end])
	}
	return fmt.Sprintf("%q", s)
}
