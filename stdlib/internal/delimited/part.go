package delimited

import (
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/datafile"
)

// part is the bytes of a file from start up to end, of which the first is on line.
type part struct {
	number, count    int64
	path             string
	start, end, line int64

	// The file was this long, and last changed at this nanosecond. The checksum is the part's own.
	size, modified int64
	checksum       uint32
	// Its borders hold for this dialect, if a record starts at the offset scanned. The delimiter is
	// empty if no quote was met, for then any gives the same borders.
	dialect
	scanned int64
}

// PartType is that of the items of fileParts.
var PartType = func() types.Type {
	number, text := types.Of(types.Int), types.Of(types.String)
	return types.RecordOf([]types.Column{
		{Name: "number", Type: number}, {Name: "count", Type: number}, {Name: "path", Type: types.Of(types.Path)},
		{Name: "start", Type: number}, {Name: "end", Type: number}, {Name: "line", Type: number},
		{Name: "size", Type: number}, {Name: "modified", Type: number}, {Name: "checksum", Type: number},
		{Name: "delimiter", Type: text}, {Name: "quote", Type: text}, {Name: "scanned", Type: number},
	})
}()

func (p part) value() types.Value {
	return types.Value{Items: []types.Value{
		{Int: p.number}, {Int: p.count}, {Str: p.path}, {Int: p.start}, {Int: p.end}, {Int: p.line},
		{Int: p.size}, {Int: p.modified}, {Int: int64(p.checksum)}, {Str: p.delimiter}, {Str: p.quote}, {Int: p.scanned},
	}}
}

func partOf(v types.Value) part {
	f := v.Items
	return part{f[0].Int, f[1].Int, f[2].Str, f[3].Int, f[4].Int, f[5].Int, f[6].Int, f[7].Int, uint32(f[8].Int), dialect{f[9].Str, f[10].Str}, f[11].Int}
}

func castagnoli() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) } // it is made once

func checkPart(p *sourceProperties, c spec.Checker) {
	switch {
	case p.Part.Expr == nil:
	case p.Part.Type.Kind != types.Null && !p.Part.Type.NotNull().Equal(PartType):
		c.Errorf("part", "give the item of a foreach over fileParts(path, parts)", "part takes a part of a file, and this is %s", p.Part.Type)
	case c.Given("files"):
		c.Errorf("part", "remove files, and name the file in path", "a part is of one file, and files reads many")
	}
}

// partToRead returns nil if the whole file is to be read.
func (p *sourceProperties) partToRead(c plugin.Context) (*part, error) {
	if p.Part.Expr == nil {
		return nil, nil
	}
	value, err := c.Eval(p.Part.Expr)
	if err != nil || value.Null {
		return nil, err
	}
	switch given := partOf(value); {
	case given.count == 1:
		return nil, nil
	case given.start < 0 || given.start > given.end || given.end > given.size || given.scanned < 0 || given.scanned > min(given.size, maxHeaderBytes):
		return nil, mistake{"part", errors.New("its bounds are not those of a part of a file"), "give an item of fileParts as it is"}.err()
	default:
		return &given, nil
	}
}

// partSource reads the rows of one part.
type partSource struct {
	*sources
	in *datafile.Input
}

func (s partSource) Close() error { return s.in.Close() }

func (p *sourceProperties) openPart(flow plugin.Flow, r reading, given part) (plugin.Source, error) {
	files, err := p.files().List(flow)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(string(p.Path)); err == nil && (info.Size() != given.size || info.ModTime().UnixNano() != given.modified) {
		return nil, given.changed(files[0].Shown, "its size or its time")
	}
	in, err := files[0].Open()
	if err != nil {
		return nil, err
	}
	plugin.ReadsFile(flow, in.Path)
	s := &source{reading: r, flow: flow, file: in.File}
	s.search.file = in.Shown
	file, err := in.Random(flow)
	if err == nil {
		err = s.beginPart(file, given)
	}
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return partSource{&sources{reading: r, flow: flow, current: s, fileColumn: p.FileColumn}, in}, nil
}

func (p part) changed(file, what string) error {
	return plugin.Errorf(codeFile, "%s: this is not the file that was cut into parts, or it has changed since: %s differs; "+
		"put that file back, or take out what was loaded and run with --restart", file, what)
}

// beginPart reads the top and the bottom of a file as every other part does, and keeps its share of the rows between.
func (s *source) beginPart(file *io.SectionReader, p part) error {
	size := int(min(p.size, maxHeaderBytes))
	top, _, err := s.readTop(io.NewSectionReader(file, 0, p.size), size)
	if err != nil {
		return err
	}
	first := int64(s.start)
	switch {
	case s.charset.Codec != nil && (!isByteWide(s.charset) || !isASCII(s.delimiter)):
		return plugin.Errorf(codeFile, "%s: a file in %s with the delimiter %q cannot be read in parts; ask fileParts for 1, or convert the file to UTF-8",
			s.search.file, s.charset.Name, s.delimiter)
	case s.charset.Codec != nil:
		first = int64(utf8.RuneCount(top[:s.start]))
	case s.charset.Marked:
		first += int64(len(datafile.ByteOrderMark))
	}
	if err := s.checkBorders(file, p, first); err != nil {
		return err
	}
	end, err := s.findFooter(file, first, p.size)
	if err != nil {
		return err
	}
	if p.start == 0 {
		s.noteSkipped()
	}
	line := p.line
	if p.start < first {
		line = s.line
	}
	verified := &verifiedPart{part: p, source: s, in: io.NewSectionReader(file, p.start, p.end-p.start), sum: crc32.New(castagnoli())}
	var rows io.Reader = &window{in: verified, skip: max(first-p.start, 0), keep: max(min(end, p.end)-max(first, p.start), 0)}
	if s.charset.Codec != nil {
		rows = s.charset.Codec.NewDecoder().Reader(rows)
	}
	s.chunker = s.newChunker(rows, line, size)
	return nil
}

// isByteWide reports whether a charset has one byte for each character, and ASCII's for ASCII's.
func isByteWide(set datafile.Charset) bool {
	all := make([]byte, 256)
	for i := range all {
		all[i] = byte(i)
	}
	text, err := set.Codec.NewDecoder().Bytes(all)
	upper, keepsASCII := strings.CutPrefix(string(text), string(all[:utf8.RuneSelf]))
	return err == nil && keepsASCII && utf8.RuneCount(text) == len(all) && !strings.ContainsFunc(upper, func(r rune) bool { return r < utf8.RuneSelf })
}

func isASCII(s string) bool { return utf8.RuneCountInString(s) == len(s) }

// checkBorders makes sure that the cutter saw the records that a pass from the first row sees.
func (s *source) checkBorders(file io.ReaderAt, p part, first int64) error {
	remedy := fmt.Sprintf("cut it with fileParts(path, parts, %q, %q, %d)", s.delimiter, s.quote, s.line-1)
	switch {
	case p.quote != s.quote:
		return plugin.Errorf(codeFile, "%s was cut for the quote %q, but is read with %q; %s", s.search.file, p.quote, s.quote, remedy)
	case p.delimiter != "" && p.delimiter != s.delimiter:
		return plugin.Errorf(codeFile, "%s was cut for the delimiter %q, but is read with %q; %s", s.search.file, p.delimiter, s.delimiter, remedy)
	case first == p.scanned || first >= p.size:
		return nil
	}
	// Two passes that both stand between records at one place agree from there on.
	from, length := min(first, p.scanned), max(first-p.scanned, p.scanned-first)
	between := make([]byte, length, length+blockSize)
	if _, err := file.ReadAt(between, from); err != nil {
		return datafile.ReadError(s.search.file, err)
	}
	var marks structure
	marks.scan(between, s.dialect)
	if _, rest := cutLine(vec.View(between[max(marks.lastRecordEnd(), 0):])); marks.lastRecordEnd() < 0 || rest != "" {
		return plugin.Errorf(codeFile, "%s: a quote near its top is open where the rows or the search for borders start, so it may be cut inside a record; %s", s.search.file, remedy)
	}
	return nil
}

// findFooter returns the offset at which the rows end.
func (s *source) findFooter(file io.ReaderAt, first, size int64) (int64, error) {
	if s.footerLines == 0 {
		return size, nil
	}
	footer := s.newFooterCutter(nil)
	for length := int64(usualTop); ; length *= 2 {
		from := max(first, size-length)
		bottom := make([]byte, max(size-from, 0))
		if _, err := io.ReadFull(io.NewSectionReader(file, from, size), bottom); err != nil {
			return 0, datafile.ReadError(s.search.file, err)
		}
		switch start, found := footerStart(footer.trimBlankRows(bottom), s.footerLines); {
		case found == s.footerLines && (start > 0 || from == first):
			return from + int64(start), nil
		case from == first:
			return 0, footer.missing()
		case length > maxRecordBytes:
			return 0, footer.tooLong()
		}
	}
}

// verifiedPart gives the bytes of a part, and fails at their end if they are not those that were cut.
type verifiedPart struct {
	part
	source *source
	in     io.Reader
	sum    hash.Hash32
	done   int64
}

func (v *verifiedPart) Read(p []byte) (int, error) {
	n, err := v.in.Read(p)
	v.sum.Write(p[:n])
	v.done += int64(n)
	v.source.flow.Progress(v.done, v.end-v.start)
	if errors.Is(err, io.EOF) && v.sum.Sum32() != v.checksum {
		return n, v.changed(v.source.search.file, fmt.Sprintf("the content of part %d", v.number))
	}
	return n, err
}

// window reads all of in, and gives keep bytes of it, after skip.
type window struct {
	in         io.Reader
	skip, keep int64
}

func (w *window) Read(p []byte) (int, error) {
	if w.skip > 0 {
		_, err := io.CopyN(io.Discard, w.in, w.skip)
		if w.skip = 0; err != nil {
			return 0, err
		}
	}
	if w.keep == 0 {
		if _, err := io.Copy(io.Discard, w.in); err != nil {
			return 0, err
		}
		return 0, io.EOF
	}
	n, err := w.in.Read(p[:min(int64(len(p)), w.keep)])
	w.keep -= int64(n)
	return n, err
}
