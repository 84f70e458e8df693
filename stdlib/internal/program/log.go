package program

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

const (
	maxLogLine = 16 << 10 // bytes in one message; a longer line takes several
	tailLines  = 5        // of stderr, in an error
)

// Log logs one stream of a program a line at a time, and keeps the last few.
type Log struct {
	task    plugin.Context
	secrets Mask
	pending []byte
	last    []string
}

// NewLog returns a Log that hides secrets.
func NewLog(c plugin.Context, secrets Mask) *Log { return &Log{task: c, secrets: secrets} }

func (l *Log) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		l.pending = append(l.pending, part...)
		if bytes.HasSuffix(part, []byte("\n")) {
			l.Flush()
		} else {
			l.logFullParts()
		}
	}
	return len(p), nil
}

// logFullParts holds back enough that no secret is cut in two, and so missed.
func (l *Log) logFullParts() {
	full := maxLogLine + l.secrets.longest()
	if len(l.pending) <= full {
		return
	}
	text := l.secrets.Hide(string(l.pending))
	for len(text) > full {
		end := maxLogLine
		for end > maxLogLine-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		l.log(text[:end])
		text = text[end:]
	}
	l.pending = append(l.pending[:0], text...)
}

// Flush logs a line that has not ended.
func (l *Log) Flush() {
	l.logFullParts()
	l.log(strings.TrimRight(l.secrets.Hide(string(l.pending)), "\r\n"))
	l.pending = l.pending[:0]
}

func (l *Log) log(line string) {
	if line == "" {
		return
	}
	line = strings.ToValidUTF8(line, "\uFFFD")
	l.task.Log(event.Info, line)
	l.last = append(l.last[max(0, len(l.last)+1-tailLines):], line)
}

// Tail ends the message of an error.
func (l *Log) Tail() string {
	switch len(l.last) {
	case 0:
		return ""
	case 1:
		return "; its stderr ends: " + l.last[0]
	}
	return "; its stderr ends:\n" + strings.Join(l.last, "\n")
}

// Mask is the lines of the secrets that a program is given, longest first. The runtime
// hides whole secrets, but would not know one line of a private key.
type Mask []string

// NewMask evaluates the secrets.
func NewMask(c plugin.Context, secrets []*ir.Expr) Mask {
	var m Mask
	for _, secret := range secrets {
		if value, err := c.Eval(secret); err == nil { // else it is in a branch not taken
			m = m.with(value)
		}
	}
	slices.SortFunc(m, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return m
}

func (m Mask) with(value types.Value) Mask {
	for line := range strings.Lines(value.Str) {
		if line = strings.TrimSpace(line); line != "" {
			m = append(m, line)
		}
	}
	for _, item := range value.Items {
		m = m.with(item)
	}
	return m
}

// Hide replaces the secrets in a text.
func (m Mask) Hide(text string) string {
	for _, secret := range m {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}

func (m Mask) longest() int {
	if len(m) == 0 {
		return 0
	}
	return len(m[0])
}
