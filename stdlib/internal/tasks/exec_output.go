package tasks

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

const (
	maxCaptured = 16 << 20 // bytes in `stdout`
	maxLogLine  = 16 << 10 // bytes in one message; a longer line takes several
	tailLines   = 5        // of stderr, in an error
)

// capture gathers the output for a variable, and stops a program that writes too much.
type capture struct {
	text       strings.Builder
	overflow   func()
	overflowed bool
}

func (c *capture) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > maxCaptured {
		c.overflowed = true
		c.overflow()
		return 0, errors.New("too much output")
	}
	return c.text.Write(p)
}

func (c *capture) value(t types.Type) (types.Value, error) {
	text, ended := strings.CutSuffix(c.text.String(), "\n")
	if ended {
		text = strings.TrimSuffix(text, "\r")
	}
	return convert.Parse(text, t)
}

// lineLog logs one stream of a program a line at a time, and keeps the last few.
type lineLog struct {
	task    plugin.Context
	secrets mask
	pending []byte
	last    []string
}

func (l *lineLog) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		l.pending = append(l.pending, part...)
		if bytes.HasSuffix(part, []byte("\n")) {
			l.flush()
		} else {
			l.logFullParts()
		}
	}
	return len(p), nil
}

// logFullParts holds back enough that no secret is cut in two, and so missed.
func (l *lineLog) logFullParts() {
	full := maxLogLine + l.secrets.longest()
	if len(l.pending) <= full {
		return
	}
	text := l.secrets.hide(string(l.pending))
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

func (l *lineLog) flush() {
	l.logFullParts()
	l.log(strings.TrimRight(l.secrets.hide(string(l.pending)), "\r\n"))
	l.pending = l.pending[:0]
}

func (l *lineLog) log(line string) {
	if line == "" {
		return
	}
	line = strings.ToValidUTF8(line, "\uFFFD")
	l.task.Log(event.Info, line)
	l.last = append(l.last[max(0, len(l.last)+1-tailLines):], line)
}

// tail ends the message of an error.
func (l *lineLog) tail() string {
	switch len(l.last) {
	case 0:
		return ""
	case 1:
		return "; its stderr ends: " + l.last[0]
	}
	return "; its stderr ends:\n" + strings.Join(l.last, "\n")
}

// mask is the lines of the secrets that a program is given, longest first. The runtime
// hides whole secrets, but would not know one line of a private key.
type mask []string

func newMask(c plugin.Context, secrets []*ir.Expr) mask {
	var m mask
	for _, secret := range secrets {
		if value, err := c.Eval(secret); err == nil { // else it is in a branch not taken
			m = m.with(value)
		}
	}
	slices.SortFunc(m, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return m
}

func (m mask) with(value types.Value) mask {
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

func (m mask) hide(text string) string {
	for _, secret := range m {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}

func (m mask) longest() int {
	if len(m) == 0 {
		return 0
	}
	return len(m[0])
}
