package dialect

import (
	"errors"

	"pkgflow/runtime/vec"
)

// Sift loads all the rows that the database takes, in order, and adds a fault for each of the
// others. try loads some rows whole or not at all. If it fails with an Error that is Rejected,
// that Error's Row, counted within those rows, is a hint at where to look.
func Sift(rows []int32, rejects *vec.Faults, try func(rows []int32) error) error {
	if len(rows) == 0 {
		return nil
	}
	err := try(rows)
	refusal, ok := errors.AsType[*Error](err)
	if !ok || !refusal.Rejected {
		return err
	}
	if len(rows) == 1 {
		*rejects = append(*rejects, vec.Fault{
			Row: rows[0], Column: refusal.Column, Code: vec.CodeRejected, Message: "the database rejected the row: " + refusal.Message,
		})
		return nil
	}
	from, to := len(rows)/2, len(rows)/2
	if 0 < refusal.Row && refusal.Row <= int64(len(rows)) {
		from, to = int(refusal.Row-1), int(refusal.Row)
	}
	for _, part := range [][]int32{rows[:from], rows[from:to], rows[to:]} {
		if err := Sift(part, rejects, try); err != nil {
			return err
		}
	}
	return nil
}
