package functions

import (
	"fmt"
	"strconv"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// The limits on results whose size an argument decides.
const (
	maxText  = 64 << 20
	maxItems = 1_000_000
)

var (
	errTooMuchText  = fail(vec.CodeOverflow, "the result would pass the limit of %d MiB for a computed string; ask for less", maxText>>20)
	errTooManyItems = fail(vec.CodeOverflow, "the result would pass the limit of %d items for a computed list; ask for fewer, or use a dataflow", maxItems)
)

// fail makes an error with the code that its row gets. Any other error has vec.CodeArgument.
func fail(code, format string, args ...any) error { return plugin.Errorf(code, format, args...) }

// quote shows a string in a message, or the start of a long one.
func quote(s string) string {
	const shown = 80
	if end := skipChars(s, shown); end < len(s) {
		return strconv.Quote(s[:end]) + "…"
	}
	return strconv.Quote(s)
}

// show spells an argument for a message.
func (r *row) show(k int) string {
	switch r.kind(k) {
	case types.String, types.Path, types.Bytes:
		return quote(r.str(k))
	case types.List:
		return "the list"
	default:
		return convert.Format(r.value(k), r.args[k].Type)
	}
}

// atLeast returns the int argument k, or an error that calls it name.
func (r *row) atLeast(k int, least int64, name string) (int64, error) {
	n := r.int(k)
	if n < least {
		return 0, fmt.Errorf("the %s is %d; it must be %d or more", name, n, least)
	}
	return n, nil
}
