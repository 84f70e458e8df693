package publish

import (
	"bufio"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"os"
)

// headBytes is how much of an append its Head covers.
const headBytes = 1024

// relocate sets Offset to the start of a line at which the rows now stand, if there is one.
func (f *File) relocate() (err error) {
	if len(f.LineEnd) == 0 {
		return nil
	}
	target, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	found := func(offset int64) bool {
		moved := *f
		moved.Offset = offset
		if _, intact, _ := moved.inspect(); intact { // takeBack reports a file that cannot be read
			*f = moved
			return true
		}
		return false
	}
	before := make([]byte, len(f.LineEnd))
	if _, err := target.ReadAt(before, f.Offset-int64(len(before))); err == nil && bytes.Equal(before, f.LineEnd) && found(f.Offset) {
		return nil
	}
	if found(int64(len(f.Header))) {
		return nil
	}
	reader, width := bufio.NewReader(target), len(f.LineEnd)+int(min(f.Size, headBytes))
	for at := int64(len(f.LineEnd)); ; at++ {
		window, err := reader.Peek(width)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if head, starts := bytes.CutPrefix(window, f.LineEnd); starts && crc32.ChecksumIEEE(head) == f.Head && found(at) {
			return nil
		}
		_, _ = reader.Discard(1) // it has been peeked at
	}
}
