package parquet

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

func readAll(data []byte) error {
	f := &file{shown: "x.parquet", handle: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
	if err := f.readFooter(int64(len(data))); err != nil {
		return err
	}
	if err := f.bind(spec.Declared[columnProperties]{{Name: "N", Type: types.Of(types.Int)}, {Name: "S", Type: types.Of(types.String)}}); err != nil {
		return err
	}
	stored := []*vec.Vector{vec.New(f.bound[0].stored), vec.New(f.bound[1].stored)}
	for i := range f.Metadata().RowGroups {
		for g := newGroup(f, i, 1); g.left > 0; {
			if err := g.decode(stored, make([]pq.Value, min(g.left, 7)), new(vec.Faults), []string{"N", "S"}); err != nil {
				return err
			}
		}
	}
	return nil
}

func TestDamageNamesTheFile(t *testing.T) {
	type row struct {
		N int64
		S string `parquet:"S,optional,dict,snappy"`
	}
	var whole bytes.Buffer
	if err := pq.Write(&whole, []row{{1, "a"}, {2, "b"}, {3, "a"}}); err != nil {
		t.Fatal(err)
	}
	if err := readAll(whole.Bytes()); err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 1))
	for at := range whole.Len() {
		if err := readAll(whole.Bytes()[:at]); err == nil {
			t.Errorf("the first %d bytes pass for a file", at)
		}
		for _, flip := range []byte{0x80, 0xff, byte(1 + r.IntN(255))} {
			data := bytes.Clone(whole.Bytes())
			data[at] ^= flip
			if err := readAll(data); err != nil && !strings.HasPrefix(err.Error(), "x.parquet: ") {
				t.Errorf("byte %d: %v", at, err)
			}
		}
	}
}
