package datafile

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// Output is a file that is being written, by one goroutine at a time.
type Output struct {
	file   io.Writer
	packer io.WriteCloser // nil without compression
	// lead goes before the first row.
	lead []byte
}

// Create is c.CreateFile, with compression if the extension asks for it. Appending adds a
// gzip member or a zstd frame, which readers take as one with those before it.
func Create(c plugin.Context, options plugin.FileOptions) (_ *Output, err error) {
	o, p := &Output{}, packingOf(options.Path)
	if p.name == "" {
		o.file, err = c.CreateFile(options)
		return o, err
	}
	stored := plugin.FileOptions{Path: options.Path, Append: options.Append}
	if options.Append {
		if o.lead, err = leadOf(c, options); err != nil {
			return nil, err
		}
	}
	if len(options.Header) > 0 {
		// It is packed apart, since only publishing shows whether it is wanted.
		var header bytes.Buffer
		packer := p.newWriter(&header)
		_, err := packer.Write(options.Header)
		if err = errors.Join(err, packer.Close()); err != nil {
			return nil, err
		}
		stored.Header = header.Bytes()
	}
	if o.file, err = c.CreateFile(stored); err != nil {
		return nil, err
	}
	o.packer = p.newWriter(o.file)
	o.file = o.packer
	return o, nil
}

func (p packing) newWriter(to io.Writer) io.WriteCloser {
	if p == gzipped {
		return gzip.NewWriter(to)
	}
	w, _ := zstd.NewWriter(to, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true)) // only a bad option fails
	return w
}

// Existing opens the file that a destination is to append to. It returns nil if that is
// missing or has no bytes.
func Existing(c Shower, path spec.Path) (*Input, error) {
	if info, err := os.Stat(string(path)); errors.Is(err, os.ErrNotExist) || err == nil && (info.Size() == 0 || info.IsDir()) {
		return nil, nil
	}
	return File{Path: path, Shown: c.Show(path)}.Open()
}

// leadOf returns what a compressed file needs before more rows. It reads all of it, for rows
// behind a damaged part could never be read.
func leadOf(c Shower, options plugin.FileOptions) ([]byte, error) {
	in, err := Existing(c, options.Path)
	if in == nil {
		return nil, err
	}
	defer in.Close()
	var end tail
	switch size, err := io.Copy(&end, in); {
	case err != nil:
		return nil, err
	case size == 0:
		return options.Header, nil
	case bytes.HasSuffix(end, options.LineEnd):
		return nil, nil
	}
	return options.Newline, nil
}

// tail keeps the last bytes that it is given.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 8
	*t = append(*t, p[max(0, len(p)-kept):]...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(p), nil
}

func (o *Output) Write(p []byte) (int, error) {
	if lead := o.lead; lead != nil {
		o.lead = nil
		if _, err := o.file.Write(lead); err != nil {
			return 0, err
		}
	}
	return o.file.Write(p)
}

// Finish must follow the last Write, in EndInput: it ends the compressed data.
func (o *Output) Finish() error {
	if o.packer == nil {
		return nil
	}
	return o.packer.Close()
}
