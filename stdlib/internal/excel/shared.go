package excel

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"

	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

const (
	maxSharedStrings = 1 << 25
	sharedInMemory   = 32 << 20
)

// sharedStrings is the table of texts that cells refer to by number. All but its last
// sharedInMemory bytes are in a temporary file.
type sharedStrings struct {
	ends    []uint32
	tail    []byte
	spilled uint32
	file    *os.File
}

func (s *sharedStrings) add(text string) error {
	end := int64(s.spilled) + int64(len(s.tail)+len(text))
	if len(s.ends) == maxSharedStrings || end > math.MaxUint32 {
		return fmt.Errorf("it has more than %d texts, or 4 GiB of them", maxSharedStrings)
	}
	s.ends, s.tail = append(s.ends, uint32(end)), append(s.tail, text...)
	if len(s.tail) < sharedInMemory {
		return nil
	}
	if err := s.spill(); err != nil {
		return plugin.Errorf(codeFile, "cannot keep the workbook's texts in a temporary file: %w", err)
	}
	s.spilled, s.tail = uint32(end), s.tail[:0]
	return nil
}

func (s *sharedStrings) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "pkgflow-texts-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // so that a kill leaves nothing; Windows refuses until close
	}
	_, err = s.file.Write(s.tail)
	return err
}

func (s *sharedStrings) get(number string) (string, error) {
	i, err := strconv.Atoi(number)
	if err != nil || i < 0 || i >= len(s.ends) {
		return "", errors.New("a cell refers to a text that the workbook lacks")
	}
	var start uint32
	if i > 0 {
		start = s.ends[i-1]
	}
	if start >= s.spilled {
		return vec.View(s.tail[start-s.spilled : s.ends[i]-s.spilled]), nil
	}
	text := make([]byte, s.ends[i]-start)
	_, err = s.file.ReadAt(text, int64(start))
	return vec.View(text), err
}

func (s *sharedStrings) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
