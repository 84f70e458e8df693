// Package model reads the files of SSIS. It gives their XML as trees that look alike in every
// format, and knows how projects, types, connection strings and property paths are written.
package model

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxDepth = 150

// Node is an XML element, without namespaces. A nil one is empty.
type Node struct {
	Tag      string
	Attrs    []xml.Attr
	Text     string
	Children []*Node
}

// Parse reads an XML document.
func Parse(data []byte) (*Node, error) {
	decoder := xml.NewDecoder(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	decoder.CharsetReader = func(label string, in io.Reader) (io.Reader, error) {
		if strings.EqualFold(label, "utf-16") { // its byte-order mark has been heeded
			return in, nil
		}
		charset, err := ianaindex.IANA.Encoding(label)
		if charset == nil {
			return nil, cmp.Or(err, errors.ErrUnsupported)
		}
		return charset.NewDecoder().Reader(in), nil
	}
	var open []*Node
	var texts [][]byte
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("it holds no XML")
		} else if err != nil {
			return nil, err
		}
		switch last := len(open) - 1; token := token.(type) {
		case xml.StartElement:
			if len(open) == maxDepth {
				return nil, fmt.Errorf("its elements nest deeper than %d, the limit", maxDepth)
			}
			open, texts = append(open, &Node{Tag: token.Name.Local, Attrs: token.Attr}), append(texts, nil)
		case xml.CharData:
			if last >= 0 {
				texts[last] = append(texts[last], token...)
			}
		case xml.EndElement:
			if open[last].Text = string(texts[last]); last == 0 {
				return open[0], nil
			}
			open[last-1].Children = append(open[last-1].Children, open[last])
			open, texts = open[:last], texts[:last]
		}
	}
}

// All returns the children with a tag, whether or not the format gathers them in its plural.
func (n *Node) All(tag string) (found []*Node) {
	if n == nil {
		return nil
	}
	plural := tag + "s"
	if stem, ok := strings.CutSuffix(tag, "y"); ok {
		plural = stem + "ies"
	}
	for _, child := range n.Children {
		if strings.EqualFold(child.Tag, tag) {
			found = append(found, child)
		} else if strings.EqualFold(child.Tag, plural) {
			found = append(found, child.All(tag)...)
		}
	}
	return found
}

// Elements returns all the children.
func (n *Node) Elements() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// First is the first of All.
func (n *Node) First(tag string) *Node {
	if all := n.All(tag); len(all) > 0 {
		return all[0]
	}
	return nil
}

// Below returns the elements with a tag, at any depth.
func (n *Node) Below(tag string) (found []*Node) {
	if n == nil {
		return nil
	}
	for _, child := range n.Children {
		if child.Tag == tag {
			found = append(found, child)
		}
		found = append(found, child.Below(tag)...)
	}
	return found
}

// Attr returns an attribute, in any case.
func (n *Node) Attr(name string) (string, bool) {
	if n != nil {
		for _, attr := range n.Attrs {
			if strings.EqualFold(attr.Name.Local, name) && attr.Name.Space != "xmlns" {
				return attr.Value, true
			}
		}
	}
	return "", false
}

// Get returns a property, which a format may keep as an attribute, a Property or an element.
func (n *Node) Get(name string) string {
	if value, ok := n.Attr(name); ok {
		return value
	}
	for _, property := range n.All("Property") {
		if given, _ := property.Attr("Name"); strings.EqualFold(given, name) {
			return property.leafText()
		}
	}
	return n.First(name).leafText()
}

func (n *Node) leafText() string {
	if n == nil || len(n.Children) > 0 {
		return ""
	}
	return n.Text
}

// Is returns a flag, or its default if it is absent.
func (n *Node) Is(name string, absent bool) bool {
	switch strings.ToLower(strings.TrimSpace(n.Get(name))) {
	case "":
		return absent
	case "false", "0":
		return false
	}
	return true
}

// Int returns a number, or its default if it is absent.
func (n *Node) Int(name string, absent int) int {
	if value, err := strconv.Atoi(strings.TrimSpace(n.Get(name))); err == nil {
		return value
	}
	return absent
}

// Name is what the designer shows.
func (n *Node) Name() string { return cmp.Or(n.Get("ObjectName"), n.Get("name")) }

// ID is how others refer to a part of a dataflow.
func (n *Node) ID() string { return cmp.Or(n.Get("refId"), n.Get("id")) }

// Ref returns a property that refers to a column, as its ID or lineage id is spelled.
func (n *Node) Ref(name string) string {
	value := strings.TrimSpace(n.Get(name))
	if inner, ok := strings.CutPrefix(value, "#{"); ok {
		return strings.TrimSuffix(inner, "}")
	}
	return strings.TrimPrefix(value, "#")
}

// Answers reports whether a reference from the control flow means this object.
func (n *Node) Answers(reference string) bool {
	if end := strings.Index(reference, "}:"); end > 0 && reference[0] == '{' {
		reference = reference[:end+1] // :external or :invalid follows
	}
	return reference != "" && (strings.EqualFold(reference, n.Get("DTSID")) || reference == n.Get("refId"))
}

// Data returns the element that holds what is particular to a task, a connection or an enumerator.
func (n *Node) Data() *Node {
	if data := n.First("ObjectData"); data != nil && len(data.Children) > 0 {
		return data.Children[0]
	}
	return nil
}

var escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// Unescape reads the spelling _x000D_ of delimiters and some names.
func Unescape(text string) string {
	return escaped.ReplaceAllStringFunc(text, func(code string) string {
		point, _ := strconv.ParseUint(code[2:6], 16, 32) // the pattern has checked it
		return string(rune(point))
	})
}
