package vec

import (
	"cmp"
	"slices"
)

// The codes of bad rows, as `error_code` and `event.code` give them.
const (
	CodeConversion   = "conversion"
	CodeOverflow     = "overflow"
	CodeTruncation   = "truncation"
	CodeDivideByZero = "division-by-zero"
	CodeNull         = "null"
	CodeArgument     = "argument"
	CodeMalformed    = "malformed"
	CodeEncoding     = "encoding"
	CodeNoMatch      = "no-match"
	CodeRejected     = "rejected"
)

// Fault says why one row is bad. Its strings outlive the batch.
type Fault struct {
	Row    int32
	Column string
	Code   string
	// Message gives the value, the cause and the remedy, but not the place.
	Message string
}

// Faults collects the bad rows of a batch.
type Faults []Fault

// Add records a bad row.
func (f *Faults) Add(row int32, code, message string) {
	*f = append(*f, Fault{Row: row, Code: code, Message: message})
}

// Blame names the column of the faults that have none yet.
func (f Faults) Blame(column string) {
	for i := range f {
		if f[i].Column == "" {
			f[i].Column = column
		}
	}
}

// Sorted orders the faults by row, in place, and keeps the first that each row met.
func (f Faults) Sorted() Faults {
	slices.SortStableFunc(f, func(a, b Fault) int { return cmp.Compare(a.Row, b.Row) })
	return slices.CompactFunc(f, func(a, b Fault) bool { return a.Row == b.Row })
}

// Without appends to dst the rows that have no fault. The faults must be in row order;
// dst may be rows[:0] if the caller owns rows.
func (f Faults) Without(dst, rows []int32) []int32 {
	for _, i := range rows {
		for len(f) > 0 && f[0].Row < i {
			f = f[1:]
		}
		if len(f) == 0 || f[0].Row != i {
			dst = append(dst, i)
		}
	}
	return dst
}
