package delimited

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

const (
	// maxRecordBytes bounds the memory that an unclosed quote can take.
	maxRecordBytes = 16 << 20
	// maxChunkBytes lets a chunk, its columns and its output share a core's cache.
	maxChunkBytes = 256 << 10
	minChunkBytes = 16
)

// chunkBytes is full-sized from 1,024 rows a batch on, and tiny for tiny batches.
func chunkBytes(batchRows int) int {
	rows := min(batchRows, 1024)
	return min(max(rows*rows/4, minChunkBytes), maxChunkBytes)
}

// chunk is some whole records, each with its line break.
type chunk struct {
	data []byte
	structure
	firstLine int64
}

// chunker cuts a text into chunks. Only a pass from the start can tell which line breaks
// are inside quotes, so it scans each chunk, and leaves the marks for the chunk's reader.
type chunker struct {
	in      io.Reader
	file    string
	dialect dialect
	size    int
	tail    []byte // the start of a record, which the last chunk could not finish
	line    int64  // the line on which tail starts
	ended   bool
}

// next fills c, and reports false if nothing is left.
func (k *chunker) next(c *chunk) (bool, error) {
	c.data, c.firstLine = append(c.data[:0], k.tail...), k.line
	k.tail = k.tail[:0]
	const longest = maxRecordBytes + len("\r\n")
	for size := max(k.size, 2*len(c.data)); ; size *= 2 {
		if err := k.fill(c, min(size, longest)); err != nil || len(c.data) == 0 {
			return false, err
		}
		if k.cut(c) {
			return true, nil
		}
		if k.ended || size >= longest {
			return false, k.endlessRecord(vec.View(c.data))
		}
	}
}

// fill reads until c has size bytes. It gives the last line a line break if it lacks one.
func (k *chunker) fill(c *chunk, size int) (err error) {
	if !k.ended {
		c.data = slices.Grow(c.data, size+2*blockSize-len(c.data))
		if c.data, k.ended, err = readUpTo(k.in, c.data, size); err != nil {
			return datafile.ReadError(k.file, err)
		}
	}
	if k.ended && len(c.data) > 0 && c.data[len(c.data)-1] != '\n' {
		c.data = append(c.data, '\n')
	}
	c.data = slices.Grow(c.data, blockSize) // whole blocks and words are loaded past the end
	return nil
}

// readUpTo appends to data, within its capacity, until it has size bytes or the input ends.
// Unlike io.ReadFull, it keeps a reader's own io.ErrUnexpectedEOF apart from the end.
func readUpTo(in io.Reader, data []byte, size int) (_ []byte, ended bool, _ error) {
	for len(data) < size {
		n, err := in.Read(data[len(data):size])
		data = data[:len(data)+n]
		if errors.Is(err, io.EOF) {
			return data, true, nil
		} else if err != nil {
			return data, false, err
		}
	}
	return data, false, nil
}

// cut shortens c to its whole records, if it has any, and keeps the rest for the next chunk.
func (k *chunker) cut(c *chunk) bool {
	c.scan(c.data, k.dialect)
	end := c.lastRecordEnd()
	if end >= 0 && end == len(c.data)-1 && c.data[end] == '\r' {
		// Its LF may be yet to come.
		c.truncate(end)
		end = c.lastRecordEnd()
	}
	if end < 0 {
		return false
	}
	if c.data[end] == '\r' && c.data[end+1] == '\n' {
		end++
	}
	k.tail = append(k.tail, c.data[end+1:]...)
	k.line += c.lineBreaks - countLineBreaks(vec.View(k.tail))
	c.data = c.data[:end+1]
	c.truncate(len(c.data))
	return true
}

// endlessRecord explains a record that the file's end, or the limit, cuts short. It is no
// row error, since nobody can tell how many rows it holds.
func (k *chunker) endlessRecord(record string) error {
	limit := fmt.Sprintf("%d MiB, the limit of a record", maxRecordBytes>>20)
	for at, f := range k.dialect.fields(record) {
		if !f.unclosed {
			continue
		}
		how := "is still open after " + limit
		if k.ended {
			how = "is never closed"
		}
		start, _ := cutLine(f.text)
		return plugin.Errorf(vec.CodeMalformed,
			`%s line %d: the quote that opens before %s %s; close it, or set quote = "" if quotes are plain text in this file`,
			k.file, k.line+countLineBreaks(record[:at]), excerpt(start), how)
	}
	return plugin.Errorf(vec.CodeMalformed, "%s line %d: the record is longer than %s; check that this is a text file with line breaks",
		k.file, k.line, limit)
}
