// Package spill keeps rows that cannot go on yet: in memory while the run's budget has room,
// and then in a file.
package spill

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/robustio"
)

// magic starts a file, and ends in the version of its format.
const magic = "pkgflow spool 1\n"

const frameHeader = 12 // a block's length and checksum

var checksumTable = crc32.MakeTable(crc32.Castagnoli)

// Spool holds blocks, to be read once in the order in which they were written.
type Spool struct {
	account *Account // nil for one that OpenSpool gave
	direct  bool
	held    int64
	blocks  [][]byte
	file    *os.File
	size    int64
	read    int64
	kept    bool
}

// OpenSpool reads a file that Keep left.
func OpenSpool(path string) (*Spool, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Spool{file: file, read: int64(len(magic)), kept: true}
	start := make([]byte, len(magic))
	if _, err = io.ReadFull(file, start); err == nil && string(start) == magic {
		s.size, err = file.Seek(0, io.SeekEnd)
		return s, err
	}
	return nil, errors.Join(s.damaged(), file.Close())
}

// Write adds a copy of a block.
func (s *Spool) Write(block []byte) error {
	if s.file == nil && !s.direct && s.account.Take(int64(len(block))) {
		s.held += int64(len(block))
		s.blocks = append(s.blocks, bytes.Clone(block))
		return nil
	}
	before := s.size
	defer func() { s.account.spilled.Add(s.size - before) }()
	if err := s.moveToFile(); err != nil {
		return err
	}
	return s.writeFrame(block)
}

func (s *Spool) moveToFile() (err error) {
	if s.file != nil {
		return nil
	}
	folder := s.account.budget.folder
	if err = os.MkdirAll(folder, 0o700); err == nil {
		s.file, err = os.CreateTemp(folder, "*.spool")
	}
	if err != nil {
		return writeError(err)
	}
	s.read = int64(len(magic))
	err = s.append([]byte(magic))
	for _, block := range s.blocks {
		if err == nil {
			err = s.writeFrame(block)
		}
	}
	s.blocks = nil
	s.free(s.held)
	return err
}

func (s *Spool) free(bytes int64) {
	if bytes > 0 {
		s.held -= bytes
		s.account.Give(bytes)
	}
}

func (s *Spool) writeFrame(block []byte) error {
	if err := s.append(headerOf(block)); err != nil {
		return err
	}
	return s.append(block)
}

func (s *Spool) append(data []byte) error {
	n, err := s.file.Write(data)
	s.size += int64(n)
	return writeError(err)
}

// Read returns the next block, for which it may reuse buffer, or nil after the last.
func (s *Spool) Read(buffer []byte) ([]byte, error) {
	if len(s.blocks) > 0 {
		block := s.blocks[0]
		s.blocks[0], s.blocks = nil, s.blocks[1:]
		s.free(int64(len(block)))
		return block, nil
	}
	if s.read >= s.size {
		return nil, nil
	}
	var header [frameHeader]byte
	_, err := s.file.ReadAt(header[:], s.read)
	length := binary.LittleEndian.Uint64(header[:])
	if err != nil || length > uint64(s.size-s.read) {
		return nil, errors.Join(s.damaged(), err)
	}
	block := slices.Grow(buffer[:0], int(length))[:length]
	_, err = s.file.ReadAt(block, s.read+frameHeader)
	if err != nil || crc32.Checksum(block, checksumTable) != binary.LittleEndian.Uint32(header[8:]) {
		return nil, errors.Join(s.damaged(), err)
	}
	s.read += frameHeader + int64(length)
	return block, nil
}

// Rewind lets a spool from NewFile be read again.
func (s *Spool) Rewind() { s.read = int64(len(magic)) }

// Keep makes the spool a file at path, on the folder's disk, that outlives Close and a crash.
func (s *Spool) Keep(path string) error {
	if err := s.moveToFile(); err != nil {
		return err
	}
	err := errors.Join(s.file.Sync(), s.file.Close(), os.MkdirAll(filepath.Dir(path), 0o700))
	if err == nil {
		err = robustio.Rename(s.file.Name(), path)
	}
	if err != nil {
		return writeError(err)
	}
	s.kept = true
	s.file, err = os.Open(path)
	return err
}

// Close frees the memory and the file.
func (s *Spool) Close() {
	s.blocks = nil
	if s.free(s.held); s.account != nil {
		s.account.forget(s)
	}
	if s.file == nil {
		return
	}
	// Nothing more is needed of the file, and the run clears its folder of what stays behind.
	_ = s.file.Close()
	if !s.kept {
		_ = os.Remove(s.file.Name())
	}
}

func (s *Spool) damaged() error {
	return fmt.Errorf("the rows put aside in %s are damaged; check the disk, and run again with --restart", s.file.Name())
}

func writeError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot put rows aside: %w; free some space there, or name another folder with --state", err)
}
