package transforms

import "pkgflow/runtime/vec"

// PickOrigin gives copies of rows the places of their originals, where cell k is a copy of cell
// rows[k]. It returns dst, or nil if the originals have no origin.
func PickOrigin(dst, src *vec.Origin, rows []int32) *vec.Origin {
	if src == nil {
		return nil
	}
	dst.File, dst.Lines, dst.Records = src.File, pick(dst.Lines, src.Lines, rows), pick(dst.Records, src.Records, rows)
	return dst
}

func pick[T any](dst, cells []T, rows []int32) []T {
	dst = dst[:0]
	if len(cells) > 0 {
		for _, i := range rows {
			dst = append(dst, cells[i])
		}
	}
	return dst
}
