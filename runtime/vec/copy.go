package vec

// Gather sets cell rows[k] to src's cell from[k], or to null where from[k] is negative.
// The cells must be fresh from Reset. Strings are shared with src.
func (v *Vector) Gather(rows []int32, src *Vector, from []int32) {
	if src.Wide {
		v.Widen()
	}
	switch StorageOf(v.Type.Kind) {
	case InInts:
		gather(v.Ints, rows, src.Ints, from)
		v.gatherHigh(rows, src, from)
	case InFloats:
		gather(v.Floats, rows, src.Floats, from)
	case InStrs:
		gather(v.Strs, rows, src.Strs, from)
	case InItems:
		gather(v.Items, rows, src.Items, from)
	}
	for k, j := range from {
		if j < 0 || src.IsNull(j) {
			v.SetNull(rows[k])
		}
	}
}

func gather[T any](dst []T, rows []int32, src []T, from []int32) {
	rows = rows[:len(from)]
	for k, j := range from {
		if j >= 0 {
			dst[rows[k]] = src[j]
		}
	}
}

func (v *Vector) gatherHigh(rows []int32, src *Vector, from []int32) {
	switch {
	case src.Wide:
		gather(v.High, rows, src.High, from)
	case v.Wide:
		for _, i := range rows {
			v.High[i] = v.Ints[i] >> 63
		}
	}
}

// Append adds copies of src's cells at rows, which outlive src.
func (v *Vector) Append(src *Vector, rows []int32) {
	start := v.size
	if src.Wide {
		v.Widen()
	}
	v.Resize(start + len(rows))
	switch StorageOf(v.Type.Kind) {
	case InInts:
		pack(v.Ints[start:], src.Ints, rows)
		for k := 0; v.Wide && k < len(rows); k++ {
			v.High[start+k], _ = src.Words(rows[k])
		}
	case InFloats:
		pack(v.Floats[start:], src.Floats, rows)
	case InStrs:
		for k, i := range rows {
			if src.IsNull(i) {
				v.Strs[start+k] = ""
			} else {
				v.SetCopy(int32(start+k), src.Strs[i])
			}
		}
	case InItems:
		pack(v.Items[start:], src.Items, rows)
	}
	for k := 0; src.HasNulls && k < len(rows); k++ {
		if src.IsNull(rows[k]) {
			v.SetNull(int32(start + k))
		}
	}
}

func pack[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for k, i := range rows {
		dst[k] = src[i]
	}
}

// Partition refills yes with the rows at which a bool is true, and no with those at which
// it is false or null. Neither may share memory with rows.
func (v *Vector) Partition(yes, no, rows []int32) (_, _ []int32) {
	yes, no = resized(yes[:0], len(rows)), resized(no[:0], len(rows))
	taken := 0
	for k, i := range rows {
		yes[taken], no[k-taken] = i, i
		if !v.IsNull(i) {
			taken += int(v.Ints[i] & 1)
		}
	}
	return yes[:taken], no[:len(rows)-taken]
}
