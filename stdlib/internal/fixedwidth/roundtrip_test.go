package fixedwidth

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

// bench is a dataflow and an output, which keeps rows as text.
type bench struct {
	plugin.Flow
	columns   []types.Column
	batchRows int
	file      bytes.Buffer
	rows      []string
}

func (b *bench) Inputs() [][]types.Column           { return [][]types.Column{b.columns} }
func (b *bench) Outputs() [][]types.Column          { return b.Inputs() }
func (b *bench) BatchRows() int                     { return b.batchRows }
func (*bench) Show(p spec.Path) string              { return string(p) }
func (*bench) Touch(spec.Connection, event.Dataset) {}
func (*bench) Note(string, int64)                   {}
func (*bench) Progress(int64, int64)                {}
func (*bench) AwaitTurn() error                     { return nil }

func (*bench) Reject(_ *vec.Batch, faults vec.Faults) error { return errors.New(faults[0].Message) }

func (b *bench) CreateFile(o plugin.FileOptions) (io.Writer, error) {
	b.file.Write(o.Header)
	return &b.file, nil
}

func (b *bench) Emit(_ int, batch *vec.Batch) error {
	for _, row := range batch.Rows {
		b.rows = append(b.rows, fmt.Sprintf("%d %q", batch.Cols[0].Ints[row], batch.Cols[1].Strs[row]))
	}
	return nil
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func TestRoundTrip(t *testing.T) {
	folder := t.TempDir()
	for seed := range uint64(200) {
		must := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		r := rand.New(rand.NewPCG(seed, 0))
		record := recordProperties{Encoding: pick(r, "utf-8", "utf-8-bom", "utf-16", "shift_jis", "ibm037"), Unit: "characters", LineEnds: pick(r, true, false), DecimalMark: "."}
		if record.Encoding != "utf-16" {
			record.Unit = pick(r, "characters", "bytes")
		}
		amount := columnProperties{Width: new(int64(11)), Pad: pick(r, " ", "0", "*"), ImpliedDecimals: pick(r, true, false)}
		text := columnProperties{Width: new(int64(12)), Skip: r.Int64N(3), Pad: pick(r, " ", "_"), Align: new(pick(r, "left", "right"))}
		if record.LineEnds && pick(r, true, false) {
			text.Width = nil
		}
		record.Columns = spec.Declared[columnProperties]{
			{Name: "amount", Type: types.Type{Kind: types.Decimal, Precision: 9, Scale: r.IntN(5)}, Options: amount},
			{Name: "text", Type: types.Of(types.String), Options: text},
		}
		b := &bench{columns: record.Columns.Columns(), batchRows: pick(r, 1, 3, 1000)}
		batch := vec.NewBatch(b.columns)
		batch.Reset(r.IntN(40))
		for row := range batch.Len {
			batch.Cols[0].Ints[row], batch.Cols[1].Strs[row] = pick[int64](r, 1, -1)*r.Int64N(pick[int64](r, 10, 1e9)), ""
			for range r.IntN(4) {
				batch.Cols[1].Strs[row] += pick(r, "a", "§", "0", "x y")
			}
		}
		must(b.Emit(0, batch))
		want := b.rows
		b.rows = nil

		path := spec.Path(filepath.Join(folder, pick(r, "f.txt", "f.gz", "f.zst")))
		d, err := openDestination(b, &destinationProperties{Path: path, recordProperties: record, Newline: pick(r, "\n", "\r\n"), HeaderText: []string{"H"}, FooterText: []string{"T", "§"}})
		must(err)
		w, err := d.NewWorker(0, b)
		must(err)
		must(errors.Join(w.Process(batch), w.(plugin.Flusher).Flush(), d.(plugin.InputEnder).EndInput(0)))
		must(os.WriteFile(string(path), b.file.Bytes(), 0o600))

		s, err := openSource(b, &sourceProperties{Source: datafile.Source{Path: path}, recordProperties: record, HeaderLines: 1, FooterLines: 2})
		must(err)
		reader, err := s.NewReader(b)
		must(err)
		for more, _ := reader.Claim(); more; more, _ = reader.Claim() {
			must(reader.Read())
		}
		must(s.(io.Closer).Close())
		if !slices.Equal(b.rows, want) {
			t.Fatalf("seed %d: read %v, wrote %v", seed, b.rows, want)
		}
	}
}
