package journal

import (
	"slices"

	"pkgflow/runtime/internal/publish"
)

// Files returns the node's list of files, for the package publish.
func (n *Node) Files() publish.Book { return fileBook{n} }

type fileBook struct{ node *Node }

func (b fileBook) List() []publish.File { return b.node.Record().Files }

func (b fileBook) Put(file publish.File, durable bool) error {
	b.node.Change(func(r *Record) {
		r.Files = slices.Clone(r.Files)
		if i := slices.IndexFunc(r.Files, file.Is); i >= 0 {
			r.Files[i] = file
		} else {
			r.Files = append(r.Files, file)
		}
	})
	return b.node.journal.save(durable)
}

func (b fileBook) Drop(file publish.File, removed bool) error {
	j := b.node.journal
	j.lock.Lock()
	b.node.record.Files = slices.DeleteFunc(slices.Clone(b.node.record.Files), file.Is)
	b.node.touch()
	if removed {
		j.root.walk(func(n *Node) { n.closeGap(file) })
	}
	j.lock.Unlock()
	return j.save(file.Placed)
}

// closeGap follows the appends that moved up when an earlier one was taken out of their file.
func (n *Node) closeGap(removed publish.File) {
	for i, f := range n.record.Files {
		if f.Placed && f.Path == removed.Path && f.Offset > removed.Offset {
			n.record.Files = slices.Clone(n.record.Files)
			n.record.Files[i].Offset -= removed.Size
			n.touch()
		}
	}
}

// MoveFiles hands files from one node to another, in one change.
func (n *Node) MoveFiles(to *Node) {
	n.journal.lock.Lock()
	defer n.journal.lock.Unlock()
	if len(n.record.Files) > 0 {
		to.record.Files, n.record.Files = slices.Concat(to.record.Files, n.record.Files), nil
		to.touch()
		n.touch()
	}
}

// unplaced drops the appends that were made, so that they are not taken back.
func unplaced(r *Record) []publish.File {
	if r.Result == "" {
		return r.Files
	}
	return nil
}
