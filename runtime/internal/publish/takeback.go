package publish

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/rogpeppe/go-internal/robustio"

	"pkgflow/runtime/internal/crash"
)

// Withdraw clears away what earlier attempts of a step left: it removes their temporary
// files, and takes what they appended back out. It returns the paths in which someone has
// since moved or changed those rows. With spread, it looks for rows that have moved: other
// processes of the run take back theirs without telling this one.
func Withdraw(book Book, spread bool) (changed []string, err error) {
	for _, f := range slices.Backward(book.List()) {
		// A worker that was paused while it appended may yet finish.
		if err := f.tidy(); err != nil {
			return nil, err
		}
		if !f.Placed || exists(f.Temp) {
			if err := Discard(book, f); err != nil {
				return nil, err
			}
			continue
		}
		if f.Size == 0 || !exists(f.Path) {
			if err := book.Drop(f, false); err != nil {
				return nil, err
			}
			continue
		}
		err := withTarget(f.Path, func() error {
			// Another step's take-back may have moved the rows up while this one waited.
			files := book.List()
			f = files[slices.IndexFunc(files, f.Is)]
			if spread {
				if err := f.relocate(); err != nil {
					return err
				}
			}
			removed, err := takeBack(book, f)
			if err != nil {
				return err
			}
			if !removed {
				changed = append(changed, f.Path)
			}
			return book.Drop(f, removed)
		})
		if err != nil {
			return nil, f.explain(err)
		}
	}
	return changed, nil
}

func takeBack(book Book, f File) (removed bool, err error) {
	size, intact, err := f.inspect()
	switch {
	case err != nil:
		return false, err
	case f.Shrinking > 0 && size == f.Shrinking-f.Size:
		return true, nil
	case !intact:
		return false, nil
	}
	f.Shrinking = size
	if err := book.Put(f, true); err != nil {
		return false, err
	}
	defer crash.Point("taken-back")
	if size == f.Offset+f.Size {
		return true, cutBack(f.Path, f.Offset)
	}
	temp := beside(f.Path, "shrink")
	if err := f.copyAround(temp, size); err != nil {
		return false, errors.Join(err, os.Remove(temp))
	}
	return true, errors.Join(robustio.Rename(temp, f.Path), syncFolder(f.Path))
}

// inspect returns the target's size, and whether the rows still stand where they were put.
func (f File) inspect() (size int64, intact bool, err error) {
	target, err := os.Open(f.Path)
	if err != nil {
		return 0, false, err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, io.NewSectionReader(target, f.Offset, f.Size))
	size, seekErr := target.Seek(0, io.SeekEnd)
	return size, bytes.Equal(sum.Sum(nil), f.Sum), errors.Join(err, seekErr, target.Close())
}

func (f File) copyAround(temp string, size int64) error {
	if err := os.Remove(temp); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	target, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	end := f.Offset + f.Size
	err = extend(temp, io.MultiReader(io.NewSectionReader(target, 0, f.Offset), io.NewSectionReader(target, end, size-end)))
	if info, statErr := target.Stat(); statErr == nil {
		_ = os.Chmod(temp, info.Mode().Perm()) // a share may not have modes at all
	}
	return errors.Join(err, target.Close())
}
