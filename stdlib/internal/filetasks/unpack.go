package filetasks

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/mistake"
)

// limits holds the properties that keep a small archive from filling the disk.
type limits struct {
	MaxSize  spec.Size `default:"50GB" doc:"The most that the archive may unpack to."`
	MaxRatio int64     `default:"500" min:"1" doc:"How many times its own size the archive may unpack to, once that is over 16MB."`
}

// most returns the bytes that an archive of some size may unpack to, and the refusal of more.
func (l limits) most(name string, packed int64) (int64, error) {
	const harmless = 16 << 20
	if size := int64(l.MaxSize); size <= harmless || packed >= size/l.MaxRatio {
		return size, plugin.Errorf(codeLimit, "%s unpacks to more than max_size, which is %d bytes; raise it if you trust the archive", name, size)
	}
	return max(packed*l.MaxRatio, harmless), plugin.Errorf(codeLimit,
		"%s unpacks to more than %d times its own size; raise max_ratio if you trust the archive", name, l.MaxRatio)
}

// damaged blames the archive for a failure that nothing else accounts for.
func damaged(c plugin.Context, name, format string, err error) error {
	_, coded := errors.AsType[*plugin.Error](err)
	if _, ofSystem := errors.AsType[*fs.PathError](err); err == nil || coded || ofSystem || context.Cause(c) != nil {
		return err
	}
	return plugin.Errorf(codeArchive, "%s is damaged, cut short or not a %s file (%v); fetch it again, or wait until it is whole", name, format, err)
}

type gunzipProperties struct {
	Path spec.Path  `doc:"The gzip file."`
	To   *spec.Path `is:"target" doc:"The file to write; by default path without its .gz."`
	replacing
	limits
}

func (*gunzipProperties) mistakes(knowledge) mistake.List { return nil }

// target never comes from the name inside the file.
func (t *gunzipProperties) target(c plugin.Context) (spec.Path, error) {
	if t.To != nil {
		return *t.To, nil
	}
	extension := filepath.Ext(string(t.Path))
	if !strings.EqualFold(extension, ".gz") {
		return "", plugin.Errorf(codeFile, "the name of %s does not end in .gz; say with to where it goes", c.Show(t.Path))
	}
	return t.Path[:len(t.Path)-len(extension)], nil
}

func (t *gunzipProperties) Validate(v plugin.Validation) error {
	to, err := t.target(v)
	if err != nil {
		return err
	}
	return validateConversion(v, t.Path, to)
}

func (t *gunzipProperties) run(c plugin.TaskContext) error {
	to, err := t.target(c)
	if err != nil {
		return err
	}
	return damaged(c, c.Show(t.Path), "gzip", readFile(c, string(t.Path), func(file *os.File, info fs.FileInfo) error {
		plain, err := gzip.NewReader(file)
		if err != nil {
			return err
		}
		most, refusal := t.most(c.Show(t.Path), info.Size())
		return writeOne(c, t.Path, to, t.replacing, info.Mode(), func(w io.Writer) error {
			n, err := pour(c, w, io.LimitReader(plain, most+1))
			if n > most {
				return refusal
			}
			return err
		})
	}))
}
