package delimited

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"os"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

// Cut cuts a file into at most count parts of about one size, which are records of PartType. An
// empty delimiter is guessed. The first headerLines lines are not searched for quotes. A file that
// cannot be entered in the middle is one part.
//
// It does not know the columns, and so not where the rows start. The parts tile the whole file, and
// say what their borders rest on, for each source to hold against what it finds (part.go).
func Cut(path spec.Path, count int64, delimiter, quote string, headerLines int64) ([]types.Value, error) {
	err := checkQuote(quote)
	if delimiter != "" {
		err = cmp.Or(err, dialect{delimiter, quote}.checkDelimiter())
	}
	if headerLines < 0 {
		err = errors.New("header_lines is negative")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; give fileParts the values that the source has", err)
	}
	parts, err := cutFile(path, count, dialect{delimiter, quote}, headerLines)
	values := make([]types.Value, len(parts))
	for i, p := range parts {
		p.number, p.count = int64(i+1), int64(len(parts))
		values[i] = p.value()
	}
	return values, err
}

func cutFile(path spec.Path, count int64, d dialect, headerLines int64) ([]part, error) {
	shown := string(path)
	info, err := os.Stat(shown)
	if err != nil {
		return nil, datafile.ReadError(shown, err)
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; cut one file, or loop over files(folder)", shown)
	}
	whole := part{path: shown, end: info.Size(), line: 1, size: info.Size(), modified: info.ModTime().UnixNano(), dialect: d}
	if count == 1 || whole.size == 0 || !info.Mode().IsRegular() || datafile.Compressed(path) {
		return []part{whole}, nil
	}
	file, err := os.Open(shown)
	if err != nil {
		return nil, datafile.ReadError(shown, err)
	}
	defer file.Close()
	c := &cutter{file: file, count: count, parts: []part{whole}, chunkSize: maxChunkBytes}
	if err := c.run(headerLines); err != nil {
		return nil, datafile.ReadError(shown, err)
	}
	return c.parts, nil
}

// cutter passes once over a file. The last of its parts runs to the file's end.
type cutter struct {
	file      io.ReaderAt
	count     int64
	parts     []part
	chunkSize int
	// at is the offset up to which the checksums go, and share the number of the next cut.
	at, share int64
}

func (c *cutter) run(headerLines int64) error {
	whole := &c.parts[0]
	size := whole.size
	data, ended, err := readUpTo(io.NewSectionReader(c.file, 0, size), make([]byte, 0, min(size+1, maxHeaderBytes)), int(min(size+1, maxHeaderBytes)))
	if err != nil {
		return err
	}
	top := vec.View(data)
	rest := strings.TrimPrefix(top, datafile.ByteOrderMark)
	line := int64(1)
	for ; line <= headerLines && rest != ""; line++ {
		_, rest = cutLine(rest)
	}
	named, below, hasSep := headerSearch{quote: whole.quote}.cutSepLine(rest)
	if hasSep {
		rest, line, whole.delimiter = below, line+1, cmp.Or(whole.delimiter, strings.Clone(named))
	}
	// UTF-16 shows by its mark, or by the zero byte in a line break.
	if rest == "" || strings.HasPrefix(top, "\xff\xfe") || strings.HasPrefix(top, "\xfe\xff") || strings.Contains(top, "\n\x00") {
		return nil
	}
	if whole.delimiter == "" {
		whole.delimiter = guessDelimiter(rest, whole.quote, ended)
	}
	whole.scanned = int64(len(top) - len(rest))
	c.pass(data[:whole.scanned])
	c.findCuts(line)
	return c.passRest()
}

// findCuts stops at a record that does not end. The source that meets it says why.
func (c *cutter) findCuts(line int64) {
	size, d := c.parts[0].size, c.parts[0].dialect
	k := chunker{in: io.NewSectionReader(c.file, c.at, size-c.at), dialect: d, line: line, size: int(min(size, int64(c.chunkSize)))}
	var piece chunk
	quoted := false
	for c.share = 1; c.share < c.count; {
		if found, _ := k.next(&piece); !found {
			break
		}
		quoted = quoted || d.quote != "" && bytes.IndexByte(piece.data, d.quote[0]) >= 0
		c.cutChunk(&piece)
	}
	for i := 0; i < len(c.parts) && !quoted; i++ {
		c.parts[i].delimiter = ""
	}
}

// goal returns the offset from which the next cut is looked for.
func (c *cutter) goal() int64 {
	high, low := bits.Mul64(uint64(c.parts[0].size), uint64(c.share))
	goal, _ := bits.Div64(high, low, uint64(c.count))
	return int64(goal)
}

func (c *cutter) cutChunk(piece *chunk) {
	base, size, line := c.at, c.parts[0].size, piece.firstLine
	data := piece.data[:min(int64(len(piece.data)), size-base)] // less a line break that the chunker added
	if base+int64(len(data)) >= c.goal() {
		for _, end := range appendOffsets(nil, piece.recordEnds) {
			if piece.data[end] == '\r' && int(end)+1 < len(piece.data) && piece.data[end+1] == '\n' {
				end++
			}
			border := base + int64(end) + 1
			if c.share == c.count || border < c.goal() || border >= size {
				continue
			}
			passed := data[c.at-base : end+1]
			c.pass(passed)
			line += countLineBreaks(vec.View(passed))
			next := c.parts[len(c.parts)-1]
			next.start, next.line, next.checksum = border, line, 0
			c.parts[len(c.parts)-1].end = border
			c.parts = append(c.parts, next)
			for c.share < c.count && c.goal() <= border {
				c.share++
			}
		}
	}
	c.pass(data[c.at-base:])
}

func (c *cutter) pass(data []byte) {
	last := &c.parts[len(c.parts)-1]
	last.checksum, c.at = crc32.Update(last.checksum, castagnoli(), data), c.at+int64(len(data))
}

func (c *cutter) Write(data []byte) (int, error) {
	c.pass(data)
	return len(data), nil
}

func (c *cutter) passRest() error {
	_, err := io.Copy(c, io.NewSectionReader(c.file, c.at, c.parts[0].size-c.at))
	return err
}

// guessDelimiter takes the usual one that explains most of the quotes at the top of a text, and
// then the one that gives most records one width.
func guessDelimiter(text, quote string, whole bool) string {
	best, bestQuoted, bestAlike := ",", -1, 0
	for _, bare := range (&sourceProperties{File: File{Quote: quote}}).delimiters() {
		candidates := []string{bare, bare + " "}
		if (dialect{bare + " ", quote}).fitsAll(text, whole) {
			candidates = candidates[1:]
		}
		for _, delimiter := range candidates {
			quoted, alike := dialect{delimiter, quote}.fit(text[:min(len(text), 4*usualTop)])
			if quoted > bestQuoted || quoted == bestQuoted && alike > bestAlike {
				best, bestQuoted, bestAlike = delimiter, quoted, alike
			}
		}
	}
	return best
}

// fit counts the fields of text that are well quoted, and the most records that have one width.
func (d dialect) fit(text string) (quoted, alike int) {
	widths := map[int]int{}
	for text != "" {
		width, length := 0, 0
		for at, f := range d.fields(text) {
			if width, length = width+1, at+f.end; f.quoted && !f.trailed && !f.unclosed {
				quoted++
			}
		}
		if widths[width]++; width > 1 {
			alike = max(alike, widths[width])
		}
		_, text = cutLine(text[length:])
	}
	return quoted, alike
}
