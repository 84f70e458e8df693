package jsonfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const pathRemedy = "write keys with points between them, such as \"customer.city\", \"items[0].sku\" or `meta[\"a.b\"]`"

// step is a key of an object or, if index is not negative, a place in an array.
type step struct {
	key   string
	index int
}

var stepPattern = regexp.MustCompile(`^(?:\.([^.\[\]]+)|\[(\d{1,9})\]|\["([^"]*)"\])`)

// parsePath reads a path, which may start with JSONPath's "$".
func parsePath(path string) ([]step, error) {
	rest := path
	if strings.HasPrefix(path, "$.") || strings.HasPrefix(path, "$[") || path == "$" {
		rest = path[1:]
	} else if !strings.HasPrefix(path, "[") {
		rest = "." + path
	}
	var steps []step
	for rest != "" {
		match := stepPattern.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("%q is not a path", path)
		}
		next := step{key: match[1] + match[3], index: -1}
		if index, err := strconv.Atoi(match[2]); err == nil {
			next.index = index
		}
		steps, rest = append(steps, next), rest[len(match[0]):]
	}
	return steps, nil
}

// node is a place in a record at or below which some column is read.
type node struct {
	step
	id       int
	columns  []int
	children []*node
	keys     map[string]*node
	// indexed is set if some child is a place in an array.
	indexed bool
}

// tree is the paths of all columns.
type tree struct {
	root  node
	nodes int // below the root
}

func (t *tree) add(steps []step, column int) {
	at := &t.root
	for _, s := range steps {
		next := at.keys[s.key]
		if s.index >= 0 {
			next = at.item(s.index)
		}
		if next == nil {
			next = &node{step: s, id: t.nodes}
			t.nodes++
			at.adopt(next)
		}
		at = next
	}
	at.columns = append(at.columns, column)
}

func (n *node) adopt(child *node) {
	n.children = append(n.children, child)
	if child.index >= 0 {
		n.indexed = true
		return
	}
	if n.keys == nil {
		n.keys = map[string]*node{}
	}
	n.keys[child.key] = child
}

func (n *node) item(index int) *node {
	for _, child := range n.children {
		if child.index == index {
			return child
		}
	}
	return nil
}

// member finds a key. Records mostly have their keys in the order of the columns.
func (n *node) member(key string, place int) *node {
	if place < len(n.children) && n.children[place].key == key && !n.indexed {
		return n.children[place]
	}
	return n.keys[key]
}

// firstColumn returns one of the columns that are read at or below n.
func (n *node) firstColumn() int {
	for len(n.columns) == 0 {
		n = n.children[0]
	}
	return n.columns[0]
}
