package datafile

import (
	"bufio"
	"io"
	"strings"

	"pkgflow/runtime/plugin"
)

var otherFormats = []struct{ signature, name, remedy string }{
	{"PK\x03\x04", "an Excel workbook (.xlsx) or a zip archive", "read a workbook with the `excel` source, or unpack the archive"},
	{"\xd0\xcf\x11\xe0", "an Excel workbook (.xls)", "save it as .xlsx, and read that with the `excel` source"},
	{gzipped.signature, "compressed twice", "unpack it once"},
	{zstded.signature, "compressed twice", "unpack it once"},
	{"PAR1\x15", "a Parquet file", "read it with the `parquet` source"},
	{"%PDF-", "a PDF document", "ask for the data in another format"},
}

// Text returns the file's bytes, or a reader that fails if their start shows that they are not
// text. The message names the format that is wanted.
func (in *Input) Text(format string) io.Reader {
	const probe = 16
	buffered := bufio.NewReaderSize(in, probe)
	start, _ := buffered.Peek(probe) // a failure comes again with the next read
	for _, other := range otherFormats {
		if strings.HasPrefix(string(start), other.signature) {
			return failed{plugin.Errorf(Code, "%s: this is %s, not %s; %s", in.Shown, other.name, format, other.remedy)}
		}
	}
	return buffered
}
