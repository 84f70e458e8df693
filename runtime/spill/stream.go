package spill

import (
	"encoding/binary"
	"hash/crc32"
	"io"
)

// StartFile begins, on a writer of the caller's, a file that OpenSpool reads.
func StartFile(w io.Writer) error {
	_, err := io.WriteString(w, magic)
	return err
}

// WriteBlock adds a block to such a file.
func WriteBlock(w io.Writer, block []byte) error {
	if _, err := w.Write(headerOf(block)); err != nil {
		return err
	}
	_, err := w.Write(block)
	return err
}

func headerOf(block []byte) []byte {
	header := binary.LittleEndian.AppendUint64(make([]byte, 0, frameHeader), uint64(len(block)))
	return binary.LittleEndian.AppendUint32(header, crc32.Checksum(block, checksumTable))
}
