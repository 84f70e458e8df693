package wizard

import (
	"bufio"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/ianaindex"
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

// findKeys declares a column for each key of any record. Objects are opened, and arrays kept as text.
func (s *source) findKeys(records string) error {
	root, t := &node{}, &tree{}
	err := s.withText(func(text io.Reader) error {
		decoder := json.NewDecoder(text)
		decoder.UseNumber()
		for decoder.More() && s.ctx.Err() == nil {
			if err := t.addJSON(decoder, root, 0); err != nil {
				return fmt.Errorf("near byte %d: %w", decoder.InputOffset(), err)
			}
		}
		return s.ctx.Err()
	})
	if err != nil {
		return err
	}
	if s.extension() == ".json" && !root.repeated || records != "" {
		found := root.repeaters("", jsonStep)
		if root, records, err = s.choose(found, records, "array of objects", "--records"); err != nil {
			return err
		}
		s.set("records", records)
	}
	s.addKeys(root, "", "")
	return nil
}

func (t *tree) addJSON(decoder *json.Decoder, n *node, depth int) error {
	token, err := decoder.Token()
	if err != nil || token == nil {
		return err
	}
	_, quoted := token.(string)
	n.quoted, n.valued = n.quoted || quoted, n.valued || token != json.Delim('{')
	if _, opens := token.(json.Delim); !opens {
		return nil
	}
	if depth > deepest {
		return fmt.Errorf("it nests deeper than %d levels", deepest)
	}
	for decoder.More() {
		inner := n
		if token == json.Delim('{') {
			key, err := decoder.Token()
			if err != nil {
				return err
			}
			if inner, err = t.child(n, fmt.Sprint(key), depth); err != nil {
				return err
			}
		}
		if err := t.addJSON(decoder, inner, depth+1); err != nil {
			return err
		}
	}
	n.repeated = n.repeated || token == json.Delim('[') && len(n.children) > 0
	_, err = decoder.Token()
	return err
}

func jsonStep(path, key string) string {
	if key == "" || strings.ContainsAny(key, `.[]"`) {
		spelled, _ := json.Marshal(key) // a string always can be
		return path + "[" + string(spelled) + "]"
	}
	return strings.TrimPrefix(path+"."+key, ".")
}

func (s *source) addKeys(n *node, label, path string) {
	for _, key := range n.children {
		if key.valued || len(key.children) == 0 {
			s.add(label+" "+key.name, "path", jsonStep(path, key.name)).quoted = key.quoted
		} else {
			s.addKeys(key, label+" "+key.name, jsonStep(path, key.name))
		}
	}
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
