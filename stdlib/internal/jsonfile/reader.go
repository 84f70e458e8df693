package jsonfile

import (
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/textcells"
)

// text is one file, or a program's output, that is being cut.
type text struct {
	cutter
	next func() (error, bool)
	stop func()
}

// open starts on UTF-8 text. A reader's failure is passed on as it is.
func (s *schema) open(in io.Reader, shown string, lines bool, batchRows int) *text {
	rows := min(batchRows, 1024) // tiny batches get tiny chunks
	t := &text{cutter: cutter{window: window{in: in, file: shown, at: place{1, 1}}, size: max(rows*rows/4, 16)}}
	t.next, t.stop = iter.Pull(func(yield func(error) bool) {
		t.full = func() bool { return yield(nil) }
		if lines {
			yield(t.lines())
		} else {
			yield(t.document(s.records))
		}
	})
	return t
}

// chunkReader parses chunks. It belongs to one worker.
type chunkReader struct {
	recordParser
	flow plugin.Flow
	out  plugin.Output

	chunk chunk
	file  string
	// decoded is set if a decoder has left U+FFFD for bytes that are not in the encoding.
	decoded bool
	failure error   // what follows the chunk's records
	starts  []int64 // the character at which each row starts
}

func (s *schema) newChunkReader(flow plugin.Flow, out plugin.Output) *chunkReader {
	r := &chunkReader{flow: flow, out: out}
	r.recordParser = recordParser{schema: s, rows: textcells.NewRows(s.columns, s.fileColumn), seen: make([]bool, s.paths.nodes)}
	r.rows.Locate = func(row int32) string {
		const deepestIndent = 20
		if r.starts[row] <= deepestIndent {
			return ""
		}
		return fmt.Sprintf(" (the record starts at character %d)", r.starts[row])
	}
	return r
}

// claim takes a text's next chunk, and reports false if there is none.
func (r *chunkReader) claim(t *text) (more bool) {
	r.chunk = chunk{data: r.chunk.data[:0], records: r.chunk.records[:0]}
	t.chunk, r.file = &r.chunk, t.file
	r.failure, more = t.next()
	return more
}

func (r *chunkReader) Read() error {
	data := vec.View(r.chunk.data)
	read := r.readItems
	if r.chunk.firstLine > 0 {
		read = r.readLines
	}
	if err := read(data, !utf8.ValidString(data) || r.decoded && strings.ContainsRune(data, utf8.RuneError)); err != nil {
		return err
	}
	if err := r.emit(); err != nil {
		return err
	}
	return r.failure
}

func (r *chunkReader) readLines(data string, suspect bool) error {
	number, blanks := r.chunk.firstLine-1, int64(0)
	for line := range strings.Lines(data) {
		number++
		if line = strings.TrimRight(line, " \t\r\n"); line == "" {
			blanks++
			continue
		}
		if !r.parse(line, number) {
			r.rows.Drop()
			r.rows.Add(number, line)
			r.rows.Fail("", vec.CodeMalformed, fmt.Sprintf("at character %d, %s", place{1, 1}.after(line[:r.at]).character, r.problem))
		}
		if err := r.endRow(1, suspect); err != nil {
			return err
		}
	}
	if blanks > 0 {
		r.flow.Note("blank lines skipped", blanks)
	}
	return nil
}

// readItems stops at bad syntax, after which nobody can tell where the next record starts.
func (r *chunkReader) readItems(data string, suspect bool) error {
	start := 0
	for _, item := range r.chunk.records {
		if !r.parse(data[start:item.end], item.at.line) {
			r.rows.Drop()
			r.failure = malformed(r.file, item.at.after(r.text[:r.at]), r.problem)
			return nil
		}
		if err := r.endRow(item.at.character, suspect); err != nil {
			return err
		}
		start = item.end
	}
	return nil
}

func (r *chunkReader) endRow(character int64, suspect bool) error {
	if suspect && (!utf8.ValidString(r.text) || r.decoded && strings.ContainsRune(r.text, utf8.RuneError)) {
		line := r.rows.Batch.Origin.Lines[r.rows.Len()-1]
		r.rows.Drop()
		r.rows.Add(line, r.text)
		r.rows.Fail("", vec.CodeEncoding, `the record has bytes that are not valid in the encoding; set encoding to the file's, such as encoding = "windows-1252"`)
	}
	if r.starts = append(r.starts, character); r.rows.Len() < r.flow.BatchRows() {
		return nil
	}
	return r.emit()
}

func (r *chunkReader) emit() error {
	err := r.rows.Emit(r.out)
	r.starts, r.arena = r.starts[:0], r.arena[:0]
	return err
}
