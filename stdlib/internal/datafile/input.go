package datafile

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// maxWindow bounds the memory that a zstd file can ask for. It is the zstd program's limit.
const maxWindow = 128 << 20

// packing is a kind of compression; the zero value is none.
type packing struct{ name, extension, signature string }

var (
	gzipped = packing{"gzip", ".gz", "\x1f\x8b"}
	zstded  = packing{"zstd", ".zst", "\x28\xb5\x2f\xfd"}
)

func packingOf(path spec.Path) packing {
	switch strings.ToLower(filepath.Ext(string(path))) {
	case ".gz", ".gzip":
		return gzipped
	case ".zst", ".zstd":
		return zstded
	}
	return packing{}
}

// Compressed reports whether a path's extension asks for compression.
func Compressed(path spec.Path) bool { return packingOf(path) != packing{} }

// Input is an open file. Read gives its unpacked bytes.
type Input struct {
	File
	// Size is that on disk. It is 0 if it is not known, as for a pipe.
	Size int64

	raw     counted
	packing packing
	content io.Reader // nil until the first Read
	zstd    *zstd.Decoder
	copy    *os.File // what Random unpacked
}

type counted struct {
	file *os.File
	done atomic.Int64
}

func (c *counted) Read(p []byte) (int, error) {
	n, err := c.file.Read(p)
	c.done.Add(int64(n))
	return n, err
}

func (c *counted) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.file.ReadAt(p, offset)
	c.done.Add(int64(n))
	return n, err
}

// Open opens the file.
func (f File) Open() (*Input, error) {
	file, err := os.Open(string(f.Path))
	if errors.Is(err, fs.ErrNotExist) {
		if strings.ContainsAny(f.Name, "*?") {
			return nil, plugin.Errorf(Code, "%s: there is no such file; to read many, write their folder in `path`, and files = %q", f.Shown, f.Name)
		}
		return nil, plugin.Errorf(Code, "%s: there is no such file; check `path`, which starts at the package's folder if it is relative", f.Shown)
	} else if err != nil {
		return nil, ReadError(f.Shown, err)
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		err = ReadError(f.Shown, err)
	case info.IsDir():
		err = plugin.Errorf(Code, `%s: this is a folder; name a file, or choose its files with a pattern, as in files = "*"`, f.Shown)
	default:
		return &Input{File: f, Size: info.Size(), raw: counted{file: file}, packing: packingOf(f.Path)}, nil
	}
	return nil, errors.Join(err, file.Close())
}

func (in *Input) Read(p []byte) (n int, err error) {
	if in.content == nil {
		if in.content, err = in.unpack(); err != nil {
			in.content = failed{err}
		}
	}
	if n, err = in.content.Read(p); err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	return n, in.explain(err)
}

type failed struct{ err error }

func (f failed) Read([]byte) (int, error) { return 0, f.err }

func (in *Input) unpack() (_ io.Reader, err error) {
	const leastBuffer, packedBuffer = 16, 32 << 10
	size := leastBuffer
	if in.packing.name != "" {
		size = packedBuffer
	}
	buffered := bufio.NewReaderSize(&in.raw, size)
	start, err := buffered.Peek(len(zstded.signature))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for _, found := range []packing{gzipped, zstded} {
		if found != in.packing && strings.HasPrefix(string(start), found.signature) {
			return nil, plugin.Errorf(Code, "%s: this is compressed with %s, but its name does not say so; make the name end in %s", in.Shown, found.name, found.extension)
		}
	}
	switch {
	case in.packing.name == "":
		return buffered, nil
	case len(start) < len(zstded.signature):
		return nil, io.ErrUnexpectedEOF
	case !strings.HasPrefix(string(start), in.packing.signature) && string(start[1:]) != "\x2a\x4d\x18": // a frame that zstd skips
		return nil, plugin.Errorf(Code, "%s: the name says %s, but the file is not compressed so; rename it", in.Shown, in.packing.name)
	case in.packing == gzipped:
		return gzip.NewReader(buffered)
	}
	in.zstd, err = zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	return in.zstd, err
}

func (in *Input) explain(err error) error {
	_, named := errors.AsType[*plugin.Error](err)
	_, ofDisk := errors.AsType[*fs.PathError](err)
	switch {
	case named || ofDisk || in.packing.name == "":
		return ReadError(in.Shown, err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return plugin.Errorf(Code, "%s: the %s data is cut short after %d bytes; fetch the file again", in.Shown, in.packing.name, in.raw.done.Load())
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return plugin.Errorf(Code, "%s: unpacking it takes a window of over %d MiB, the limit; compress it without --long", in.Shown, maxWindow>>20)
	}
	return plugin.Errorf(Code, "%s: the %s data is damaged within its first %d bytes (%w); fetch the file again", in.Shown, in.packing.name, in.raw.done.Load(), err)
}

// Random gives random access, which is safe for concurrent use, in place of Read. A compressed
// file or a pipe is first copied to a temporary file, which Close removes.
func (in *Input) Random(c context.Context) (_ *io.SectionReader, err error) {
	if in.packing.name == "" && in.Size > 0 {
		if _, err := in.Read(nil); err != nil { // a wrong name shows here
			return nil, err
		}
		return io.NewSectionReader(&in.raw, 0, in.Size), nil
	}
	if in.copy, err = os.CreateTemp("", "pkgflow-"); err != nil {
		return nil, ReadError(in.Shown, err)
	}
	_ = os.Remove(in.copy.Name()) // where the system allows, so that a kill leaves nothing
	const step, most = 4 << 20, 16 << 30
	for size := int64(0); size <= most; {
		n, err := io.CopyN(in.copy, in, step)
		if size += n; errors.Is(err, io.EOF) {
			return io.NewSectionReader(in.copy, 0, size), nil
		} else if err = errors.Join(err, c.Err()); err != nil {
			return nil, ReadError(in.Shown, err)
		}
	}
	return nil, plugin.Errorf(Code, "%s: it unpacks to over %d GiB, the limit for this format; unpack it first", in.Shown, most>>30)
}

// Close closes the file.
func (in *Input) Close() error {
	if in.zstd != nil {
		in.zstd.Close()
	}
	if in.copy != nil {
		_ = in.copy.Close()
		_ = os.Remove(in.copy.Name())
	}
	return in.raw.file.Close()
}

// ReadError names the file in a failure to read it, unless the failure already does.
func ReadError(shown string, err error) error {
	if _, named := errors.AsType[*plugin.Error](err); named {
		return err
	}
	return plugin.Errorf(Code, "%s: cannot read the file: %w", shown, cause(err))
}

func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
