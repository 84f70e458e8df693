package compiler

import (
	"errors"
	"fmt"
	"os"
	"time"

	"pkgflow/compiler/scan"
)

type readScan struct {
	size     int64
	modified time.Time
	database *scan.Database
	err      error
}

// Scan returns the tables in a file that `pkgc scan` wrote, as a connection's property `scan`
// names it. The file is read from the disk, and again only once it has changed.
func (c *Compiler) Scan(path string) (*scan.Database, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	case info.Size() > scan.MaxFileSize:
		return nil, fmt.Errorf("it is larger than %d MiB, the limit for a scan", scan.MaxFileSize>>20)
	}
	if known, ok := c.scans.Load(path); ok {
		if read := known.(readScan); read.size == info.Size() && read.modified.Equal(info.ModTime()) {
			return read.database, read.err
		}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	database, err := scan.Decode(data)
	c.scans.Store(path, readScan{info.Size(), info.ModTime(), database, err})
	return database, err
}
