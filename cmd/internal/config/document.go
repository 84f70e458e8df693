package config

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// node is a TOML value with what decoding would lose: its line, and a number's own digits.
type node struct {
	// kind is unstable.Table or unstable.Array however those are written, and Invalid for null.
	kind  unstable.Kind
	text  string
	line  int
	items []*node
	// keys are a table's, in the order in which they are written.
	keys   []string
	fields map[string]*node
}

func newTable(line int) *node {
	return &node{kind: unstable.Table, line: line, fields: map[string]*node{}}
}

func (n *node) put(key string, value *node) {
	n.keys, n.fields[key] = append(n.keys, key), value
}

// quotedInput matches where the TOML library's messages repeat the text, which may be a secret.
var quotedInput = regexp.MustCompile(` ?U\+[0-9A-F]+( '.*')?|: .*| ".*"`)

func syntaxMistake(name string, err error) error {
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := at.Position()
		name = fmt.Sprintf("%s:%d", name, line)
	}
	cause, remedy := strings.TrimPrefix(err.Error(), "toml: "), `write name = value, with text or a very long number in "quotes"`
	switch {
	case strings.Contains(cause, "already"):
		return fmt.Errorf("%s: %s; give each key and each section once", name, cause)
	case strings.Contains(cause, "UTF-8"):
		remedy = "save the file as UTF-8"
	case strings.Contains(cause, "escape"):
		remedy = "put text with backslashes in 'single quotes'"
	}
	return fmt.Errorf("%s: this is not TOML: %s; %s", name, quotedInput.ReplaceAllString(cause, ""), remedy)
}

// parse returns the top table of a file.
func parse(name string, data []byte) (*node, error) {
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	// The parser alone knows nothing of repeated keys or impossible dates.
	if err := toml.Unmarshal(data, new(map[string]any)); err != nil {
		return nil, syntaxMistake(name, err)
	}
	var b builder
	for offset, c := range data {
		if c == '\n' {
			b.breaks = append(b.breaks, uint32(offset))
		}
	}
	var parser unstable.Parser
	parser.Reset(data)
	root := newTable(1)
	for section := root; parser.NextExpression(); {
		e := parser.Expression()
		if e.Kind == unstable.KeyValue {
			b.assign(section, e)
			continue
		}
		parent, key, line := b.descend(root, e)
		if e.Kind == unstable.ArrayTable {
			if parent.fields[key] == nil {
				parent.put(key, &node{kind: unstable.Array, line: line})
			}
			parent.fields[key].items = append(parent.fields[key].items, newTable(line))
		}
		section = parent.enter(key, line)
	}
	return root, parser.Error()
}

// enter returns the table that a key names: of an array of tables, the latest.
func (n *node) enter(key string, line int) *node {
	if n.fields[key] == nil {
		n.put(key, newTable(line))
	}
	if items := n.fields[key].items; len(items) > 0 {
		return items[len(items)-1]
	}
	return n.fields[key]
}

type builder struct{ breaks []uint32 }

func (b *builder) lineOf(n *unstable.Node) int {
	before, _ := slices.BinarySearch(b.breaks, n.Raw.Offset)
	return before + 1
}

// descend follows a dotted key to the table that holds its last part.
func (b *builder) descend(table *node, e *unstable.Node) (_ *node, key string, line int) {
	for parts := e.Key(); parts.Next(); {
		key, line = string(parts.Node().Data), b.lineOf(parts.Node())
		if !parts.IsLast() {
			table = table.enter(key, line)
		}
	}
	return table, key, line
}

func (b *builder) assign(table *node, pair *unstable.Node) {
	table, key, line := b.descend(table, pair)
	table.put(key, b.value(pair.Value(), line))
}

func (b *builder) value(e *unstable.Node, line int) *node {
	if e.Raw.Length > 0 {
		line = b.lineOf(e)
	}
	n := &node{kind: e.Kind, text: string(e.Data), line: line}
	if e.Kind == unstable.InlineTable {
		n = newTable(line)
	}
	for children := e.Children(); children.Next(); {
		if e.Kind == unstable.Array {
			n.items = append(n.items, b.value(children.Node(), line))
		} else {
			b.assign(n, children.Node())
		}
	}
	return n
}
