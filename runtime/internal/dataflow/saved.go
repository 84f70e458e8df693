package dataflow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

// savedAt says where a source's rows are kept for a replay, if they are; see Config.Saved.
func (f *Flow) savedAt(n *node) (prefix string, reuse bool) {
	if n.Class != ir.ClassSource || n.onDemand() || !n.feedsReference() {
		return "", false
	}
	return f.Saved(n.written)
}

func savedPath(prefix string, e *edge) string {
	return fmt.Sprintf("%s-%s-%d.spool", prefix, e.to.Name, e.input)
}

func (n *node) keepSpools(prefix string) error {
	for _, e := range n.edgesOut() {
		if err := e.spool.Keep(savedPath(prefix, e)); err != nil {
			return err
		}
	}
	return nil
}

// restoreSaved puts the rows that an earlier attempt saved in the place of their sources.
func (f *Flow) restoreSaved() error {
	for _, n := range f.nodes {
		prefix, reuse := f.savedAt(n)
		for _, e := range n.edgesOut() {
			if reuse {
				_, err := os.Stat(savedPath(prefix, e))
				reuse = !errors.Is(err, fs.ErrNotExist)
			}
		}
		if !reuse {
			continue
		}
		n.opened, n.finished = true, true
		for _, e := range n.edgesOut() {
			if err := e.restore(savedPath(prefix, e)); err != nil {
				return n.blame(err)
			}
		}
	}
	return nil
}

// restore reads the file through once, which checks it and gives the source's count.
func (e *edge) restore(path string) error {
	spool, err := spill.OpenSpool(path)
	if err != nil {
		return err
	}
	defer spool.Close()
	counter := &rowCounter{}
	reader := &spoolReader{spool: spool, decoder: spill.NewDecoder(e.columns()), out: counter}
	for more := true; more && err == nil; {
		if more, err = reader.Claim(); more {
			err = reader.Read()
		}
	}
	if err != nil {
		return err
	}
	e.from.given[e.output].Store(counter.rows)
	e.spool, err = spill.OpenSpool(path)
	return err
}

type rowCounter struct {
	plugin.Output
	rows int64
}

func (c *rowCounter) Emit(_ int, b *vec.Batch) error {
	c.rows += int64(len(b.Rows))
	return nil
}
