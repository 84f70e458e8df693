package replay

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/vec"
)

// attempt takes the input through a ledger in batches of any size, as a destination would.
// It rejects the values below 2, and returns the rows that it wrote and those that it reported.
func attempt(t *rapid.T, committed []byte, input []uint64, ends bool) (progress []byte, written, rejected []string, err error) {
	l, err := NewLedger("table t", committed)
	if err != nil {
		t.Fatal(err)
	}
	for at := 0; at < len(input); {
		hashes := input[at:][:rapid.IntRange(1, len(input)-at).Draw(t, "batch")]
		var faults vec.Faults
		if l.Ahead() > 0 {
			hashes = hashes[:min(len(hashes), int(l.Ahead()))]
			if faults, err = l.PassOver(vec.AllRows(len(hashes)), hashes); err != nil {
				return nil, nil, nil, err
			}
			if now, _ := l.Progress(); !bytes.Equal(now, committed) {
				t.Fatalf("passing over changed the progress from %s to %s", committed, now)
			}
		} else {
			if err := l.CheckOpen(); err != nil {
				return nil, nil, nil, err
			}
			for i, value := range hashes {
				if value < 2 {
					faults.Add(int32(i), vec.CodeRejected, fmt.Sprint("bad ", value))
				} else {
					written = append(written, fmt.Sprint(at+i))
				}
			}
			l.Record(vec.AllRows(len(hashes)), hashes, faults)
		}
		for _, fault := range faults {
			rejected = append(rejected, fmt.Sprint(at+int(fault.Row), fault.Message))
		}
		at += len(hashes)
	}
	if ends {
		if err := l.End(); err != nil {
			return nil, nil, nil, err
		}
	}
	progress, err = l.Progress()
	return progress, written, rejected, err
}

var inputs = rapid.SliceOfN(rapid.Uint64Range(0, 4), 1, 40)

func TestResumedAttemptsEqualOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input := inputs.Draw(t, "input")
		want, wantWritten, wantRejected, _ := attempt(t, nil, input, true)
		var progress []byte
		var written, rejected []string
		for _, stop := range append(rapid.SliceOfN(rapid.IntRange(0, len(input)), 0, 3).Draw(t, "stops"), -1, -1) {
			rows := input
			if stop >= 0 {
				rows = input[:stop]
			}
			next, more, reported, err := attempt(t, progress, rows, stop < 0)
			if err != nil {
				t.Fatal(err)
			}
			progress, written, rejected = next, append(written, more...), reported
		}
		if !bytes.Equal(progress, want) || !slices.Equal(written, wantWritten) || !slices.Equal(rejected, wantRejected) {
			t.Fatalf("got %s %v %v\nwant %s %v %v", progress, written, rejected, want, wantWritten, wantRejected)
		}
	})
}

func TestChangedInputIsNoticed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first, second, ended := inputs.Draw(t, "first"), inputs.Draw(t, "second"), rapid.Bool().Draw(t, "ended")
		if rapid.Bool().Draw(t, "alike") {
			second = slices.Concat(first[:rapid.IntRange(0, len(first)).Draw(t, "shared")], second[1:])
		}
		progress, _, _, _ := attempt(t, nil, first, ended)
		same := slices.Equal(first, second) || !ended && len(second) > len(first) && slices.Equal(first, second[:len(first)])
		if _, _, _, err := attempt(t, progress, second, true); (err == nil) != same {
			t.Fatalf("got %v", err)
		}
	})
}

func TestUnreadableProgressIsRefused(t *testing.T) {
	for _, stored := range []string{"", `{"version":2}`, `{"version":1,"rows":-1}`, `{"version":1,"rows":5,"rejects":[[0,1,0]]}`} {
		if _, err := NewLedger("table t", []byte(stored)); err == nil || !strings.Contains(err.Error(), "--restart") {
			t.Errorf("%s: got %v", stored, err)
		}
	}
}

func hashOf(t *testing.T, columns []types.Column, texts ...string) uint64 {
	t.Helper()
	b := vec.NewBatch(columns)
	b.Reset(1)
	for i, text := range texts {
		value, err := convert.Parse(text, columns[i].Type)
		if err != nil {
			t.Fatal(err)
		}
		b.Cols[i].Set(0, value)
	}
	return NewHasher(columns).Hash(nil, b)[0]
}

func TestHashIsOfValuesAlone(t *testing.T) {
	seen := map[uint64]string{}
	for _, number := range []string{"0", "12", "-12", "120", "1.2", "-0.05", "1234567890123456789012.5", "null"} {
		first := uint64(0)
		for _, typ := range []types.Type{types.DecimalOf(38, 2), types.DecimalOf(38, 15), types.DecimalOf(38, 36), types.Of(types.Int)} {
			if _, err := convert.Parse(number, typ.OrNull()); err != nil {
				continue
			}
			hash := hashOf(t, []types.Column{{Type: typ.OrNull()}}, number)
			if first == 0 {
				first = hash
			}
			if other, taken := seen[hash]; hash != first || taken && other != number {
				t.Errorf("%s as %s hashes unlike itself, or like %q", number, typ, other)
			}
			seen[hash] = number
		}
	}
}

// A run that one release began is resumed by the next.
func TestHashIsStable(t *testing.T) {
	columns := []types.Column{
		{Name: "s", Type: types.Of(types.String)}, {Name: "d", Type: types.DecimalOf(9, 2)}, {Name: "f", Type: types.Of(types.Float)},
		{Name: "T", Type: types.Of(types.DateTimeOffset)}, {Name: "n", Type: types.Of(types.Date).OrNull()},
	}
	texts := []string{"é", "1.50", "0.1", "2025-01-02 03:04:05+02:00", "null"}
	for range 2 {
		if got := hashOf(t, columns, texts...); got != 0xae47a6580849e4a3 {
			t.Errorf("got %#x", got)
		}
		slices.Reverse(columns)
		slices.Reverse(texts)
	}
}
