package transfer

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/link"
)

// copying is the properties that download and upload share.
type copying struct {
	Pattern   *string       `doc:"With one, such as *.csv, path is a folder and each file in it that matches is copied."`
	Overwrite bool          `default:"false" doc:"A different file of that name is replaced. Otherwise it fails the task."`
	Move      bool          `default:"false" doc:"The originals are deleted, once all the copies are in place."`
	Files     spec.Variable `is:"optional" doc:"A list<path> variable that takes the files' paths on this machine."`
}

func (o copying) check(c spec.Checker, remotePaths map[string]string) {
	checkLiterals(c, o.Pattern, remotePaths)
	checkList(c, "files", o.Files, types.Path)
	switch {
	case c.Given("to") == c.Given("to_folder"):
		c.Errorf("", "give to for the copy's own path, or to_folder", "this task needs exactly one of to and to_folder")
	case c.Given("to") && c.Given("pattern"):
		c.Errorf("to", "write to_folder", "to is the path of one file, and a pattern picks several")
	}
}

var errNowhere = plugin.Errorf(codeName, "the copy has nowhere to go, since to or to_folder is null; give it a path")

func (o copying) report(c plugin.Context, verb string, localPaths []string) {
	assignList(c, o.Files, localPaths)
	if len(localPaths) == 1 {
		c.Log(event.Info, verb+" "+c.Show(spec.Path(localPaths[0])))
	} else {
		c.Log(event.Info, fmt.Sprintf("%s %d files", verb, len(localPaths)))
	}
}

// fetch fails unless it gets as many bytes as the file was said to have.
func (s session) fetch(path string, size int64, w io.Writer) error {
	got, err := s.get(path, w)
	switch {
	case err != nil:
		return fmt.Errorf("cannot download %s: %w", path, err)
	case size != unknownSize && got != size:
		return fmt.Errorf("%s has %d bytes, but %d came; it is being written or the transfer was cut, so try again", path, size, got)
	}
	return nil
}

// requireSame lets a retry pass over a copy that an earlier attempt made. shown is that copy.
func (s session) requireSame(remotePath string, remoteSize int64, local spec.Path, shown string) error {
	differs := plugin.Errorf(codeExists, "%s is there already, with other contents; to replace it, write overwrite = true", shown)
	own, size, err := link.OpenFile(local)
	if err != nil {
		return err
	}
	defer own.Close()
	if remoteSize != unknownSize && remoteSize != size {
		return differs
	}
	ours, theirs := sha256.New(), sha256.New()
	if err := s.fetch(remotePath, remoteSize, theirs); err != nil {
		return plugin.Errorf(codeExists, "%s is there already, and cannot be compared: %w", shown, err)
	}
	err = s.link.Local(func() error {
		_, err := io.Copy(ours, interruptible{own, s.link})
		return err
	})
	if err == nil && !bytes.Equal(ours.Sum(nil), theirs.Sum(nil)) {
		return differs
	}
	return err
}

type interruptible struct {
	reader io.Reader
	link   *link.Link
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.link.Err(); err != nil {
		return 0, err
	}
	return r.reader.Read(p)
}

// temporaryName is the same in each attempt of a run, so that one replaces what another left.
func temporaryName(c plugin.Context, source, target string) string {
	run, _ := c.Lookup("system.run_id") // every step has it
	sum := sha256.Sum256([]byte(strings.Join([]string{fmt.Sprint(run.Value), source, target}, "\x00")))
	return fmt.Sprintf(".%x%s", sum[:8], temporarySuffix)
}
