// Package scalar reads and writes the text forms of single values.
//
// Reading takes what is unambiguous, such as outer spaces, a leading plus or a
// date with a midnight time, and guesses nothing else. Every failure to read is
// a shared, constant *Error, so a bad value costs no allocation.
package scalar

// Code classes a failure. Users see it as error_code.
type Code string

// The classes of failure.
const (
	Conversion Code = "conversion"
	Overflow   Code = "overflow"
	Truncation Code = "truncation"
)

// Hint is what would settle a failure. Callers word the remedy, since a file
// has properties where an expression has arguments.
type Hint uint8

// The hints.
const (
	NoHint            Hint = iota // the value itself is wrong
	NeedsDateFormat               // 03/04/2025
	NeedsNumberFormat             // 1,234,567
	NeedsDecimalMark              // 12,5
	NeedsMarkOrFormat             // 1,234
	NeedsOtherFormat              // the value does not follow the format given
	NeedsRounding                 // more decimals than the type keeps
	NeedsWiderType                // too large or too long for the type
	NeedsOffset                   // a datetimeoffset without one
	HasOffset                     // an offset where the type keeps none
	HasTime                       // a time of day where the type keeps none
)

// Error says why a value does not fit a type. It must not be changed.
type Error struct {
	Code  Code
	Cause string // a clause that can follow `cannot read "x" as int: `
	Hint  Hint
}

func (e *Error) Error() string { return e.Cause }

// Failures that conversions between types share with reading.
var (
	ErrFraction     = &Error{Truncation, "it is not a whole number", NeedsRounding}
	ErrDecimals     = &Error{Truncation, "it has more decimals than the type keeps", NeedsRounding}
	ErrIntRange     = &Error{Overflow, "it is outside the range of a 64-bit integer", NeedsWiderType}
	ErrDecimalRange = &Error{Overflow, "it has more whole digits than the type keeps", NeedsWiderType}
	ErrTimeOfDay    = &Error{Truncation, "it has a time of day", HasTime}
	errYearRange    = &Error{Overflow, "it is outside the years 1 to 9999", NoHint}
)

var (
	errEmpty = &Error{Conversion, "it is empty", NoHint}
	errBool  = &Error{Conversion, "it is not one of true, false, yes, no, 1 and 0", NoHint}
	errUUID  = &Error{Conversion, "it is not 32 hexadecimal digits in groups of 8-4-4-4-12", NoHint}
	errHex   = &Error{Conversion, "it is not pairs of hexadecimal digits", NoHint}

	errNumber       = &Error{Conversion, "it is not a number", NoHint}
	errFloatRange   = &Error{Overflow, "it is outside the range of a float", NoHint}
	errExponent     = &Error{Conversion, "it is in scientific notation, in which a spreadsheet drops digits", NoHint}
	errDecimalComma = &Error{Conversion, "it seems to have a decimal comma", NeedsDecimalMark}
	errDecimalPoint = &Error{Conversion, "it has a decimal point, but the decimal mark is a comma", NeedsDecimalMark}
	errMarkOrGroups = &Error{Conversion, "its separator could mark decimals or thousands", NeedsMarkOrFormat}
	errOtherGroups  = &Error{Conversion, "it seems to have thousands separators and the other decimal mark", NeedsMarkOrFormat}
	errGroups       = &Error{Conversion, "it seems to have thousands separators", NeedsNumberFormat}
	errAdorned      = &Error{Conversion, "it has a symbol beside the number", NeedsNumberFormat}
	errMinusLast    = &Error{Conversion, "its minus sign comes last", NeedsNumberFormat}
	errMismatch     = &Error{Conversion, "it does not follow the format", NeedsOtherFormat}

	errDate        = &Error{Conversion, "it is not a date of the form yyyy-MM-dd", NeedsDateFormat}
	errDateOrder   = &Error{Conversion, "the order of its day, month and year is not known", NeedsDateFormat}
	errTime        = &Error{Conversion, "its time is not of the form HH:mm:ss", NeedsDateFormat}
	errNoSuchDay   = &Error{Conversion, "there is no such day", NoHint}
	errNoSuchTime  = &Error{Conversion, "there is no such time of day", NoHint}
	errWeekday     = &Error{Conversion, "its weekday is not that of its date", NoHint}
	errTooFine     = &Error{Truncation, "its seconds have more than 7 decimals", NoHint}
	errOffsetRange = &Error{Overflow, "its offset is not between -14:00 and +14:00", NoHint}
	errHasOffset   = &Error{Conversion, "it has an offset from UTC", HasOffset}
	errNoOffset    = &Error{Conversion, "it has no offset from UTC", NeedsOffset}
)
