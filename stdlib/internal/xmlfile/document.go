package xmlfile

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/textcells"
)

// element is one that is open.
type element struct {
	name xml.Name
	// size counts the bytes of its start tag that the decoder may keep until it ends.
	size int
	// slots has, for each column, what has been found with this element as the base of its path.
	slots []slot
	// filling lists the slots that take this element's text.
	filling []*slot
}

type slot struct {
	state   textcells.State
	text    []byte
	matches int
	// mixed is set if the element has elements in it, and used once a row has looked here.
	mixed, used bool
}

// document finds the rows of one file.
type document struct {
	tokens
	*schema
	open []element
	// row is the place in open of the row's element, or -1.
	row     int
	rowLine int64
	held    int // bytes in slots and open elements

	roots, elements, rows int64
	// decoded is set if a decoder has left U+FFFD for bytes that are not in the encoding.
	decoded bool
}

// chunk is rows whose text is found and not yet parsed.
type chunk struct {
	rows *textcells.Rows
	text []byte
}

// fill adds rows until the chunk is full, and reports whether the document goes on.
func (d *document) fill(c *chunk, batchRows int) (more bool, _ error) {
	const fullChunk = 256 << 10
	// A chunk also ends after so many tokens, so that a long stretch without rows can be cancelled.
	for count := 0; count < fullChunk && c.rows.Len() < batchRows && len(c.text) < fullChunk; count++ {
		if d.row < 0 {
			d.renewRation()
		}
		token, err := d.next()
		switch token := token.(type) {
		case nil:
			if err == nil && d.roots == 0 {
				err = d.fail("the file has no XML element; check that it is the right file, and complete")
			}
			return false, err
		case xml.StartElement:
			err = d.enter(token)
		case xml.CharData:
			err = d.addText(token)
		case xml.EndElement:
			d.leave(c)
		}
		if err == nil && d.held > maxRecordBytes {
			err = d.fail("%v", errTooLong)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (d *document) enter(start xml.StartElement) error {
	depth := len(d.open)
	d.elements++
	switch {
	case depth == maxDepth:
		return d.fail("elements nest deeper than %d levels, which is the limit; flatten the data", maxDepth)
	case depth > 0:
		for _, s := range d.open[depth-1].filling {
			s.mixed = true
		}
	case d.roots > 0:
		return d.fail("a second root element follows the first; put one element around them all")
	default:
		d.roots++
	}
	if depth == cap(d.open) {
		d.open = slices.Grow(d.open, 1)
	}
	d.open = d.open[:depth+1]
	e := &d.open[depth]
	if e.name, e.filling = start.Name, e.filling[:0]; e.slots == nil {
		e.slots = make([]slot, len(d.columns))
	}
	e.size = len(start.Name.Space) + len(start.Name.Local)
	for _, a := range start.Attr {
		if a.Name.Space == "xmlns" || a.Name.Local == "xmlns" {
			e.size += len(a.Name.Local) + len(a.Value) + declarationBytes
		}
	}
	d.held += e.size
	if d.element.end(d.open) && (!d.anchored || len(d.element) == len(d.open)) {
		if d.row >= 0 {
			return d.fail("<%s> is inside another row; say which are rows with a path from the root, such as element = %q", start.Name.Local, d.pathTo(d.row))
		}
		d.row, d.rowLine = depth, int64(d.line)
	}
	for i := range d.paths {
		if err := d.match(&d.paths[i], start.Attr); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) pathTo(depth int) string {
	var path strings.Builder
	for _, e := range d.open[:depth+1] {
		path.WriteString("/" + e.name.Local)
	}
	return path.String()
}

// match takes a value from the element that has just opened, if a path leads to it. Any
// element outside a row may turn out to be the ancestor of one.
func (d *document) match(p *path, attributes []xml.Attr) error {
	base := len(d.open) - 1 - len(p.down)
	if base < 0 || p.up == 0 && base != d.row || p.up > 0 && d.row >= 0 && base >= d.row || !p.down.end(d.open) {
		return nil
	}
	s, isNil := &d.open[base].slots[p.column], false
	before := s.matches
	for _, a := range attributes {
		if a.Name == p.attribute && s.count(p) {
			s.state, s.text, d.held = textcells.Present, append(s.text, a.Value...), d.held+len(a.Value)
		}
		// An undeclared prefix stands in the place of its namespace.
		if a.Name.Local == "nil" && (a.Name.Space == instanceNamespace || a.Name.Space == "xsi") {
			value := strings.TrimSpace(a.Value)
			isNil = value == "true" || value == "1"
		}
	}
	if p.attribute.Local == "" && s.count(p) {
		if s.state = textcells.Present; isNil {
			s.state = textcells.Null
		}
		e := &d.open[len(d.open)-1]
		e.filling = append(e.filling, s)
	}
	if !s.used || s.matches == before || p.nth > 0 && s.matches != p.nth {
		return nil
	}
	column := d.columns[p.column]
	return d.fail("the value %q of the column %s comes after rows that need it; read it with a source of its own, and join the two", column.Path, column.Name)
}

// count notes a match, and reports whether it is the one that the path wants.
func (s *slot) count(p *path) bool {
	s.matches++
	return s.matches == max(p.nth, 1)
}

func (d *document) addText(text []byte) error {
	if len(d.open) == 0 {
		if text = bytes.TrimSpace(text); len(text) > 0 {
			return d.fail("the text %.30q is outside the root element; check that this is an XML file", text)
		}
		return nil
	}
	for _, s := range d.open[len(d.open)-1].filling {
		s.text, d.held = append(s.text, text...), d.held+len(text)
	}
	return nil
}

func (d *document) leave(c *chunk) {
	const mostKept = 4 << 10
	depth := len(d.open) - 1
	if depth == d.row {
		d.addRow(c)
		d.row = -1
	}
	if slots := d.open[depth].slots; d.row < 0 { // inside a row, no element is a base
		for i, s := range slots {
			d.held -= len(s.text)
			if slots[i] = (slot{}); cap(s.text) <= mostKept {
				slots[i].text = s.text[:0]
			}
		}
	}
	d.held -= d.open[depth].size
	d.open[depth].name = xml.Name{}
	d.open = d.open[:depth]
}

func (d *document) addRow(c *chunk) {
	d.rows++
	cells := c.rows.Add(d.rowLine, "")
	for _, p := range d.paths {
		if p.up > d.row {
			continue
		}
		s, column := &d.open[d.row-p.up].slots[p.column], &d.columns[p.column]
		switch s.used = true; {
		case s.matches > 1 && p.nth == 0:
			c.rows.Fail(column.Name, vec.CodeMalformed, fmt.Sprintf(
				"the row has %d values for %q; pick one with a path such as \"%[2]s[1]\", or make that element the row", s.matches, column.Path))
		case s.mixed:
			c.rows.Fail(column.Name, vec.CodeMalformed, fmt.Sprintf("%q has elements in it; set the column's path to one of those", column.Path))
		case s.state == textcells.Null && len(bytes.TrimSpace(s.text)) > 0:
			c.rows.Fail(column.Name, vec.CodeMalformed, fmt.Sprintf("%q is xsi:nil, but has text; remove one of the two", column.Path))
		case d.decoded && bytes.ContainsRune(s.text, utf8.RuneError):
			c.rows.Fail(column.Name, vec.CodeEncoding, "the value has bytes that are not valid in the file's encoding; set encoding to the one that it has")
		case cells[p.column].State == textcells.Missing:
			start := len(c.text)
			c.text = append(c.text, s.text...)
			text := vec.View(c.text[start:])
			if vec.StorageOf(column.Type.Kind) != vec.InStrs {
				text = strings.TrimSpace(text)
			}
			cells[p.column] = textcells.Cell{State: s.state, Text: text}
		}
	}
}
