package cmd_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// makezip FILE NAME… writes an archive whose entries hold their own names, which have Go's
// escapes. A prefix makes an entry a link: or locked: with a password, or 20 MB of zeros:.
var _ = command("makezip", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: makezip FILE NAME...")
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, arg := range args[1:] {
		name, err := strconv.Unquote(`"` + arg + `"`)
		ts.Check(err)
		header, contents := &zip.FileHeader{Name: name, Method: zip.Deflate}, []byte(name+"\n")
		switch sort, rest, _ := strings.Cut(name, ":"); sort {
		case "link":
			header.Name = rest
			header.SetMode(fs.ModeSymlink | 0o777)
		case "locked":
			header.Name, header.Flags = rest, 1
		case "zeros":
			header.Name, contents = rest, make([]byte, 20<<20)
		}
		w, err := archive.CreateHeader(header)
		if err == nil && !strings.HasSuffix(name, "/") {
			_, err = w.Write(contents)
		}
		ts.Check(err)
	}
	ts.Check(errors.Join(archive.Close(), os.WriteFile(ts.MkAbs(args[0]), packed.Bytes(), 0o666)))
})

// gzipzeros FILE writes 20 MB of zeros, compressed.
var _ = command("gzipzeros", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: gzipzeros FILE")
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(make([]byte, 1<<20))
	ts.Check(errors.Join(err, w.Close(), os.WriteFile(ts.MkAbs(args[0]), bytes.Repeat(packed.Bytes(), 20), 0o666)))
})

// tree FOLDER prints all that a folder holds on one line, with a slash after each folder.
var _ = command("tree", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: tree FOLDER")
	}
	var names []string
	ts.Check(fs.WalkDir(os.DirFS(ts.MkAbs(args[0])), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			name += "/"
		}
		names = append(names, name)
		return err
	}))
	fmt.Fprintf(ts.Stdout(), "[%s]\n", strings.Join(names[1:], " "))
})

// otherdisk sets $OTHER to a new folder in memory, or skips the script if there can be none.
var _ = command("otherdisk", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 0 {
		ts.Fatalf("usage: otherdisk")
	}
	folder, err := os.MkdirTemp(filepath.FromSlash("/dev/shm"), "pkgflow")
	if err != nil {
		ts.Value(testKey{}).(testscript.T).Skip("there is no second file system: ", err)
	}
	ts.Defer(func() { _ = os.RemoveAll(folder) })
	ts.Setenv("OTHER", folder)
})

// zipfolder FOLDER FILE packs the files of a folder, with their names escaped as in an .ispac.
var _ = command("zipfolder", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: zipfolder FOLDER FILE")
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	ts.Check(err)
	for _, entry := range entries {
		if !entry.IsDir() {
			w, err := archive.Create(url.PathEscape(entry.Name()))
			ts.Check(err)
			_, err = w.Write([]byte(ts.ReadFile(args[0] + "/" + entry.Name())))
			ts.Check(err)
		}
	}
	ts.Check(errors.Join(archive.Close(), os.WriteFile(ts.MkAbs(args[1]), packed.Bytes(), 0o666)))
})
