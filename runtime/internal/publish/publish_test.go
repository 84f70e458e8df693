package publish

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

// shelf holds the books of several steps, as the journal does.
type shelf struct{ books []*book }

type book struct {
	shelf *shelf
	files []File
}

func (s *shelf) newBook() *book {
	b := &book{shelf: s}
	s.books = append(s.books, b)
	return b
}

func (b *book) List() []File { return slices.Clone(b.files) }

func (b *book) Put(f File, _ bool) error {
	b.files = append(slices.DeleteFunc(b.files, f.Is), f)
	return nil
}

func (b *book) Drop(f File, removed bool) error {
	b.files = slices.DeleteFunc(b.files, f.Is)
	for _, other := range b.shelf.books {
		for i := range other.files {
			if removed && other.files[i].Offset > f.Offset {
				other.files[i].Offset -= f.Size
			}
		}
	}
	return nil
}

type fataler interface{ Fatal(args ...any) }

func must(t fataler, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func stage(t fataler, b *book, path, rows string) File {
	w, err := Create(b, plugin.FileOptions{
		Path: spec.Path(path), Append: true, Header: []byte("head\n"), LineEnd: []byte("\n"), Newline: []byte("\n"),
	})
	must(t, err)
	_, err = w.Write([]byte(rows))
	must(t, err)
	must(t, w.Finish(b))
	return w.File
}

func demand(t fataler, path, want string) {
	got, err := os.ReadFile(path)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	if string(got) != want || err != nil || len(entries) != 1 {
		t.Fatal(fmt.Sprintf("got %q, want %q; the folder has %v", got, want, entries))
	}
}

func TestTakingBackLeavesTheOtherAppends(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		path, s := filepath.Join(t.TempDir(), "errors.csv"), &shelf{}
		// Few distinct rows, so that one append often looks like another.
		appends := rapid.SliceOfN(rapid.SampledFrom([]string{"", "a\n", "a\na\n", "bb\n"}), 1, 4).Draw(rt, "appends")
		for _, rows := range appends {
			b := s.newBook()
			must(rt, Publish(b, stage(rt, b, path, rows)))
		}
		for _, i := range rapid.SliceOfDistinct(rapid.IntRange(0, len(appends)-1), rapid.ID).Draw(rt, "withdrawn") {
			changed, err := Withdraw(s.books[i], false)
			if appends[i] = ""; err != nil || changed != nil {
				rt.Fatal(changed, err)
			}
		}
		demand(rt, path, "head\n"+strings.Join(appends, ""))
	})
}

func TestTakingBackFindsRowsThatAnotherProcessHasMoved(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		path := filepath.Join(t.TempDir(), "errors.csv")
		// One ends as another does, and one is longer than a Head covers.
		appends := rapid.Permutation([]string{"1\n", "11\n", "21\n3\n", strings.Repeat("long\n", headBytes)}).Draw(rt, "appends")
		var books []*book
		for i, rows := range appends {
			books = append(books, new(shelf).newBook())
			must(rt, Publish(books[i], stage(rt, books[i], path, rows)))
		}
		for _, i := range rapid.SliceOfDistinct(rapid.IntRange(0, len(appends)-1), rapid.ID).Draw(rt, "withdrawn") {
			changed, err := Withdraw(books[i], true)
			if appends[i] = ""; err != nil || changed != nil {
				rt.Fatal(changed, err)
			}
		}
		demand(rt, path, "head\n"+strings.Join(appends, ""))
	})
}

func TestAppendThatWasFinishedDuringTheWaitForItsLock(t *testing.T) {
	path, b := filepath.Join(t.TempDir(), "errors.csv"), new(shelf).newBook()
	must(t, Publish(b, stage(t, b, path, "row\n")))
	must(t, appendRows(b, b.List()[0]))
	demand(t, path, "head\nrow\n")
}

func TestTornAppendIsUndoneByTheNext(t *testing.T) {
	for _, before := range []string{"", "head\nold\n"} {
		path, s := filepath.Join(t.TempDir(), "errors.csv"), &shelf{}
		dead, next := s.newBook(), s.newBook()
		torn := stage(t, dead, path, "torn row\n")
		size := int64(len(before))
		if before == "" {
			size = -1
		}
		note, err := json.Marshal(undo{undoVersion, filepath.Base(torn.Temp), size})
		must(t, err)
		must(t, extend(beside(path, "undo"), bytes.NewReader(note)))
		must(t, extend(path, strings.NewReader(before+"torn r")))

		must(t, Publish(next, stage(t, next, path, "next\n")))
		must(t, Publish(dead, torn))
		must(t, Publish(dead, dead.files[0]))
		demand(t, path, "head\n"+strings.TrimPrefix(before, "head\n")+"next\ntorn row\n")
	}
}

func TestChangedRowsAreNotTakenBack(t *testing.T) {
	path, b := filepath.Join(t.TempDir(), "errors.csv"), (&shelf{}).newBook()
	must(t, Publish(b, stage(t, b, path, "ours\n")))
	must(t, os.WriteFile(path, []byte("head\nmine\n"), 0o600))
	if changed, err := Withdraw(b, false); err != nil || len(changed) != 1 {
		t.Fatal(changed, err)
	}
	demand(t, path, "head\nmine\n")
}

func TestAppendersTakeTurns(t *testing.T) {
	const appenders = 8
	path := filepath.Join(t.TempDir(), "errors.csv")
	var all sync.WaitGroup
	for range appenders {
		b := (&shelf{}).newBook()
		f := stage(t, b, path, "row\n")
		all.Go(func() {
			if err := Publish(b, f); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	demand(t, path, "head\n"+strings.Repeat("row\n", appenders))
}

func TestOnlyFilesAreReplaced(t *testing.T) {
	for _, path := range []string{t.TempDir(), t.TempDir() + "/new/"} {
		if _, err := Create((&shelf{}).newBook(), plugin.FileOptions{Path: spec.Path(path)}); err == nil || !strings.Contains(err.Error(), "folder") {
			t.Errorf("%s: %v", path, err)
		}
	}
}
