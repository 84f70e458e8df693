package wizard

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A JSON or XML file may have this many different paths, nested this deep.
const mostPaths, deepest = 1000, 256

// node is a key or an element, over all the records that have it.
type node struct {
	name     string
	children []*node
	// valued is set if it holds something beside its children, and quoted if that is a JSON string.
	valued, quoted bool
	// repeated is set for a JSON array of objects, or an element that one parent has twice.
	repeated bool
}

// tree counts the nodes that it makes.
type tree struct{ size int }

func (t *tree) child(parent *node, name string, depth int) (*node, error) {
	if i := slices.IndexFunc(parent.children, func(n *node) bool { return n.name == name }); i >= 0 {
		return parent.children[i], nil
	}
	if t.size++; t.size > mostPaths || depth > deepest {
		return nil, fmt.Errorf("it has over %d different paths or %d levels, the limit for pkgc new; declare the columns by hand", mostPaths, deepest)
	}
	parent.children = append(parent.children, &node{name: name})
	return parent.children[len(parent.children)-1], nil
}

// withText hands over the unpacked file, as UTF-8 if it has a byte-order mark.
func (s *source) withText(use func(io.Reader) error) error {
	file, err := os.Open(s.address)
	if err != nil {
		return err
	}
	defer file.Close()
	var content io.Reader = bufio.NewReader(file)
	switch strings.ToLower(filepath.Ext(s.address)) {
	case ".gz", ".gzip":
		content, err = gzip.NewReader(content)
	case ".zst", ".zstd":
		content, err = zstd.NewReader(content, zstd.WithDecoderConcurrency(1))
	}
	if err == nil {
		err = use(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.title(), err)
	}
	return nil
}

// candidate is a node whose occurrences may be the rows.
type candidate struct {
	*node
	path string
}

// repeaters returns the outermost nodes that repeat.
func (n *node) repeaters(path string, step func(path, name string) string) (found []candidate) {
	for _, child := range n.children {
		if below := step(path, child.name); child.repeated {
			found = append(found, candidate{child, below})
		} else {
			found = append(found, child.repeaters(below, step)...)
		}
	}
	return found
}

func (s *source) choose(found []candidate, given, what, flag string) (*node, string, error) {
	var paths []string
	for _, c := range found {
		if given == "" && len(found) == 1 || c.path == given || given != "" && strings.HasSuffix(c.path, "/"+given) {
			return c.node, c.path, nil
		}
		paths = append(paths, c.path)
	}
	if len(found) == 0 {
		return nil, "", fmt.Errorf("%s has no %s that could be the rows; a file with a JSON record on each line must end in .jsonl", s.title(), what)
	}
	return nil, "", fmt.Errorf("%s: say with %s which %s holds the rows: %s", s.title(), flag, what, strings.Join(paths, ", "))
}
