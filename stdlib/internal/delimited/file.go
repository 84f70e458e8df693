package delimited

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"pkgflow/runtime/plugin"
)

// inputFile counts what is read from a file.
type inputFile struct {
	file *os.File
	path string
	// size is 0 if it is not known, as for a pipe.
	size, done int64
}

func openInput(path, shown string) (*inputFile, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, plugin.Errorf(codeFile, "%s: there is no such file; check `path`, which starts at the package's folder if it is relative", shown)
	} else if err != nil {
		return nil, readError(shown, err)
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		err = readError(shown, err)
	case info.IsDir():
		err = plugin.Errorf(codeFile, `%s: this is a folder; name a file, or loop over files(folder, "*.csv") with foreach`, shown)
	default:
		return &inputFile{file: file, path: path, size: info.Size()}, nil
	}
	return nil, errors.Join(err, file.Close())
}

func (f *inputFile) Read(p []byte) (int, error) {
	n, err := f.file.Read(p)
	f.done += int64(n)
	return n, err
}

func (f *inputFile) Close() error { return f.file.Close() }

func readError(shown string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return plugin.Errorf(codeFile, "%s: cannot read the file: %w", shown, err)
}

var otherFormats = []struct{ signature, name, remedy string }{
	{"PK\x03\x04", "an Excel workbook (.xlsx) or a zip archive", "save it as CSV, or unpack it"},
	{"\xd0\xcf\x11\xe0", "an Excel workbook (.xls)", "save it as CSV"},
	{"\x1f\x8b", "compressed with gzip", "unpack it first"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd", "unpack it first"},
	{"PAR1\x15", "a Parquet file", "export it as CSV"},
	{"%PDF-", "a PDF document", "ask for the data as CSV"},
}

// refuseOtherFormats fails if a file's start shows that it is not delimited text.
func refuseOtherFormats(start, shown string) error {
	for _, format := range otherFormats {
		if strings.HasPrefix(start, format.signature) {
			return plugin.Errorf(codeFile, "%s: this is %s, not delimited text; %s", shown, format.name, format.remedy)
		}
	}
	return nil
}
