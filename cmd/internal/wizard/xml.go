package wizard

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/ianaindex"
)

func xmlStep(path, name string) string { return path + "/" + name }

// findElements declares a column for each attribute and each innermost element of any row.
func (s *source) findElements(element string) error {
	root := &node{}
	err := s.withText(func(text io.Reader) error {
		decoder := xml.NewDecoder(text)
		decoder.CharsetReader = decodeCharset
		return (&tree{}).addXML(decoder, root, 0)
	})
	if err != nil {
		return err
	}
	found := root.repeaters("", xmlStep)
	if element != "" {
		found = root.parents("")
	} else if len(found) == 0 { // there is just one row
		found = root.parents("")
		found = found[min(max(len(found)-1, 0), 1):min(len(found), 2)]
	}
	row, element, err := s.choose(found, element, "element", "--element")
	if err != nil {
		return err
	}
	s.set("element", element)
	if row.valued {
		s.add(row.name, "path", ".")
	}
	s.addElements(row, "")
	return nil
}

// parents returns the nodes that have children, outer ones first.
func (n *node) parents(path string) (found []candidate) {
	for _, child := range n.children {
		if below := xmlStep(path, child.name); len(child.children) > 0 {
			found = append(append(found, candidate{child, below}), child.parents(below)...)
		}
	}
	return found
}

func decodeCharset(name string, text io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(name), "utf-16") {
		return text, nil // its byte-order mark has been followed
	}
	charset, err := ianaindex.IANA.Encoding(name)
	if err != nil || charset == nil {
		return nil, errors.New("this encoding is not known")
	}
	return charset.NewDecoder().Reader(text), nil
}

func (t *tree) addXML(decoder *xml.Decoder, n *node, depth int) error {
	var met []*node
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.EndElement:
			return nil
		case xml.CharData:
			n.valued = n.valued || strings.TrimSpace(string(token)) != ""
		case xml.StartElement:
			child, err := t.child(n, token.Name.Local, depth)
			if err != nil {
				return err
			}
			if slices.Contains(met, child) {
				child.repeated = true
			} else {
				met = append(met, child)
			}
			for _, a := range token.Attr {
				if a.Name.Space == "" && a.Name.Local != "xmlns" && err == nil {
					_, err = t.child(child, "@"+a.Name.Local, depth)
				}
			}
			if err = errors.Join(err, t.addXML(decoder, child, depth+1)); err != nil {
				return err
			}
		}
	}
}

func (s *source) addElements(n *node, above string) {
	for _, child := range n.children {
		path := above + child.name
		if child.repeated {
			s.settings = append(s.settings, "// "+path+" repeats within a row, so it is not read. It needs a source of its own.")
			continue
		}
		if child.valued || len(child.children) == 0 {
			s.add(path, "path", path)
		}
		s.addElements(child, path+"/")
	}
}
