package tasks

import (
	"errors"
	"strings"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
)

const maxCaptured = 16 << 20 // bytes in `stdout`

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
