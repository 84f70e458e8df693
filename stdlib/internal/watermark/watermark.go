// Package watermark holds the kinds that remember how far an incremental load has come: a
// task that reads or sets a watermark, and a destination that moves it with the rows.
package watermark

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

// The codes of failures, as event.code gives them.
const (
	codeWatermark = "watermark"
	codeMoved     = "watermark-moved"
)

const longestName = 200

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	return []plugin.Extension{plugin.NewTask(taskDef, runTask), plugin.NewDestination(destinationDef, openDestination)}
}

// place holds the properties that find a watermark, beside the connection.
type place struct {
	Name  string `doc:"The watermark's name. Case does not count."`
	Table string `default:"pkg_watermark" doc:"The table that holds the watermarks. It is made when the first is written."`
}

func (p place) checkName() error {
	if p.Name == "" || p.Name != strings.TrimSpace(p.Name) || utf8.RuneCountInString(p.Name) > longestName || strings.ContainsFunc(p.Name, unicode.IsControl) {
		return fmt.Errorf("a watermark's name has 1 to %d characters, with no control character and no space at either end", longestName)
	}
	return nil
}

func (p place) check(c spec.Checker) {
	if err := p.checkName(); err != nil && c.Known("name") {
		c.Errorf("name", `give one such as "sales"`, "%s", err)
	}
}

var orderedKinds = []types.Kind{
	types.Int, types.Decimal, types.String, types.Bytes, types.Date, types.Time, types.DateTime, types.DateTimeOffset,
}

func checkType(c spec.Checker, property string, t types.Type) bool {
	ok := slices.Contains(orderedKinds, t.Kind) && !t.Secret
	if !ok {
		c.Errorf(property, "use an int, a decimal, a date, a time, a datetime, a datetimeoffset, a string or bytes", "a watermark cannot be a %s", t)
	}
	return ok
}

// checkSince insists on one kind, so that the value which is read back is the one that was written.
func checkSince(c spec.Checker, value types.Type, since spec.Expr) {
	if since.Expr == nil || !checkType(c, "since", since.Type) {
		return
	}
	if _, ok := types.Unify(value, since.Type); !ok || value.Kind != since.Type.Kind {
		c.Errorf("since", "give the variable the type of the value", "since is a %s, but value is a %s", since.Type, value)
	}
}

// compare orders two values of one type. Null is the least.
func compare(a, b types.Value, kind types.Kind) int {
	switch {
	case a.Null || b.Null:
		return cmp.Compare(types.BoolValue(b.Null).Int, types.BoolValue(a.Null).Int)
	case kind == types.String || kind == types.Bytes:
		return strings.Compare(a.Str, b.Str)
	case kind == types.Decimal:
		return cmp.Or(cmp.Compare(a.High, b.High), cmp.Compare(uint64(a.Int), uint64(b.Int)))
	}
	return cmp.Compare(a.Int, b.Int)
}

// validate reads the watermark, if there is one, as a type. Without a type, it only reads.
func (p place) validate(v plugin.Validation, connection spec.Connection, t types.Type) error {
	if err := p.checkName(); err != nil {
		return err
	}
	db, session, err := v.Session(connection)
	if _, absent := errors.AsType[*plugin.LackError](err); absent {
		return nil
	} else if err != nil {
		return err
	}
	s, err := newStore(v, db, session, p)
	if err != nil {
		return err
	}
	found, err := s.peek()
	if err == nil && t.Kind != types.Invalid {
		_, err = found.as(t)
	}
	return s.blame(err)
}

func (p place) makes(need plugin.Need) bool {
	return need.File == "" && !need.Exists && (need.Table == "" || strings.EqualFold(need.Table, p.Table))
}
