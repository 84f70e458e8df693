package convert

import (
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"pkgflow/compiler/types"
	"pkgflow/runtime/scalar"
	"pkgflow/runtime/vec"
)

// Error is the failure to convert a single value: a vec.Fault without a row.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

var (
	errTooLong = &scalar.Error{Code: scalar.Truncation, Cause: "it has too many characters", Hint: scalar.NeedsWiderType}
	errNotBit  = &scalar.Error{Code: scalar.Conversion, Cause: "only 0 and 1 stand for a bool"}
)

// wording makes faults from parts that are put together beforehand, since a
// file may have millions of bad rows.
type wording struct {
	before, after string // the value
	secret        bool
	null          string
	remedies      [scalar.HasTime + 1]string
}

func newWording(from, to types.Type, o Options) *wording {
	name := to.NotNull().String()
	w := &wording{before: "cannot convert ", after: " to " + name + ": ", secret: from.Secret || to.Secret}
	w.null = "the value is null, which " + name + " does not allow; give a default with ??, or use the type " + name + "?"
	if o.Place != InExpression {
		w.before, w.after = "cannot read ", " as "+name+": "
		w.null = "the value is missing, which " + name + " does not allow; fill it in, or declare it as " + name + "?"
	}
	for hint := range w.remedies {
		w.remedies[hint] = remedy(scalar.Hint(hint), from, to, o)
	}
	return w
}

// fail records that cell i, whose value reads as text, does not fit.
func (w *wording) fail(dst *vec.Vector, i int32, text string, err error, faults *vec.Faults) {
	const shown = 80 // bytes of a value
	cause, ok := errors.AsType[*scalar.Error](err)
	if !ok {
		cause = &scalar.Error{Code: scalar.Conversion, Cause: err.Error()}
	}
	var buf [2 * shown]byte
	value := buf[:0]
	switch {
	case w.secret:
		value = append(value, "a secret"...)
	case len(text) > shown:
		end := shown
		for end > shown-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
		value = append(strconv.AppendQuote(value, text[:end]), "…"...)
	default:
		value = strconv.AppendQuote(value, text)
	}
	dst.SetNull(i)
	faults.Add(i, string(cause.Code), w.before+string(value)+w.after+cause.Cause+"; "+w.remedies[cause.Hint])
}

func (w *wording) failNull(dst *vec.Vector, i int32, faults *vec.Faults) {
	dst.SetNull(i)
	faults.Add(i, vec.CodeNull, w.null)
}

func remedy(hint scalar.Hint, from, to types.Type, o Options) string {
	switch hint {
	case scalar.NeedsWiderType:
		return "correct the value, or use a wider type" + widerType(to)
	case scalar.NeedsOffset:
		return "add one such as +02:00, or use the type datetime"
	case scalar.HasOffset:
		return "remove the offset, or use the type datetimeoffset"
	case scalar.HasTime:
		return "use the type datetime, or remove the time first"
	case scalar.NeedsRounding:
		return roundingRemedy(from, to, o.Place)
	case scalar.NeedsOtherFormat:
		return fmt.Sprintf("correct the value or the format %q", o.Format)
	case scalar.NoHint:
		return [...]string{
			InExpression: "correct the value, or turn the error into null with try(x)",
			InFile:       "correct the value or the column's type",
			InParameter:  "correct the value",
		}[o.Place]
	}
	if to.Kind.Numeric() {
		return numberRemedy(hint, o)
	}
	return dateRemedy(to.Kind, o.Place)
}

func widerType(to types.Type) string {
	switch {
	case to.Kind == types.String:
		return " such as string"
	case to.Kind == types.Int || to.Kind == types.Decimal && to.Precision < types.MaxDigits:
		return " such as " + types.DecimalOf(types.MaxDigits, to.Scale).String()
	}
	return ""
}

func roundingRemedy(from, to types.Type, place Place) string {
	if place != InExpression || !from.Kind.Numeric() {
		return "read it as a decimal with more decimals, then use round or trunc"
	}
	if to.Scale == 0 {
		return "say how to drop the decimals with round(x) or trunc(x)"
	}
	return fmt.Sprintf("use round(x, %d) or trunc(x, %[1]d), or a type with more decimals", to.Scale)
}

func numberRemedy(hint scalar.Hint, o Options) string {
	switch o.Place {
	case InParameter:
		return "write it with a decimal point and no separators, as 1234.5"
	case InExpression:
		return "leave only digits and a decimal point first, with replace"
	}
	mark := `decimal_mark = ","`
	if o.DecimalMark == ',' {
		mark = `decimal_mark = "."`
	}
	switch hint {
	case scalar.NeedsDecimalMark:
		return "set " + mark + " on the source"
	case scalar.NeedsMarkOrFormat:
		return "set " + mark + ` on the source for decimals, and format = "N" on the column for thousands`
	}
	return `set a format on the column, such as format = "N" for thousands, "$#,##0.00", "0.00;0.00-", "0.00;(0.00)" or "0.0%"`
}

func dateRemedy(kind types.Kind, place Place) string {
	pattern, iso := "dd/MM/yyyy", "2025-03-04"
	switch kind {
	case types.Time:
		pattern, iso = "HHmmss", "11:06:18"
	case types.DateTime:
		pattern, iso = "dd/MM/yyyy HH:mm:ss", "2025-03-04 11:06:18"
	case types.DateTimeOffset:
		pattern, iso = "dd/MM/yyyy HH:mm:ss zzz", "2025-03-04 11:06:18+02:00"
	}
	switch place {
	case InFile:
		return fmt.Sprintf("set the column's format, such as format = %q", pattern)
	case InParameter:
		return "write it as " + iso
	}
	return fmt.Sprintf("give its format, such as %s(x, %q)", kind, pattern)
}
