package excel

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
)

// What no real workbook comes near, and a bomb must pass.
const (
	maxTokenBytes = 1 << 20
	maxDepth      = 64
	// A part above largePart may be at most maxRatio times its packed size.
	largePart = 32 << 20
	maxRatio  = 200
)

var errLongText = fmt.Errorf("a tag or a text is longer than %d MiB", maxTokenBytes>>20)

// part is an XML file of the archive. It expands no entity and loads nothing.
type part struct {
	io.Closer
	in      io.Reader
	decoder *xml.Decoder
	depth   int
	// since counts the bytes read for the current token, which the decoder holds whole.
	since int
}

func newPart(in io.ReadCloser) *part {
	p := &part{Closer: in, in: in}
	p.decoder = xml.NewDecoder(bufio.NewReaderSize(p, 32<<10))
	return p
}

func (p *part) Read(b []byte) (int, error) {
	if p.since > maxTokenBytes {
		return 0, errLongText
	}
	n, err := p.in.Read(b)
	p.since += n
	return n, err
}

// children visits the elements inside the current one, or at first the root. What a visit
// leaves unread of its element is passed over.
func (p *part) children(visit func(xml.StartElement) error) error {
	for depth := p.depth; ; {
		e, ok, err := p.child(depth)
		if ok {
			err = visit(e)
		}
		if !ok || err != nil {
			return err
		}
	}
}

// child returns the next element directly inside the one at a depth, or false at its end.
func (p *part) child(depth int) (xml.StartElement, bool, error) {
	for p.depth >= depth {
		token, err := p.token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return xml.StartElement{}, false, err
		}
		if e, ok := token.(xml.StartElement); ok && p.depth == depth+1 {
			return e, true, nil
		}
	}
	return xml.StartElement{}, false, nil
}

func (p *part) token() (xml.Token, error) {
	p.since = 0
	token, err := p.decoder.RawToken()
	if errors.Is(err, io.EOF) && p.depth > 0 {
		return nil, io.ErrUnexpectedEOF
	}
	switch token.(type) {
	case xml.StartElement:
		if p.depth++; p.depth > maxDepth {
			return nil, fmt.Errorf("elements are nested more than %d deep", maxDepth)
		}
	case xml.EndElement:
		if p.depth--; p.depth < 0 {
			return nil, errors.New("an element ends that did not start")
		}
	case xml.Directive:
		return nil, errors.New("it has a DOCTYPE, which no workbook has")
	}
	return token, err
}

// text appends the text inside the current element.
func (p *part) text(dst []byte) ([]byte, error) {
	for depth := p.depth; p.depth >= depth; {
		token, err := p.token()
		if err != nil {
			return dst, err
		}
		if data, ok := token.(xml.CharData); ok {
			if dst = append(dst, data...); len(dst) > maxTokenBytes {
				return dst, errLongText
			}
		}
	}
	return dst, nil
}

// richText appends the runs of a string, without their phonetic guides.
func (p *part) richText(dst []byte) ([]byte, error) {
	err := p.children(func(e xml.StartElement) (err error) {
		switch e.Name.Local {
		case "t":
			dst, err = p.text(dst)
		case "r":
			dst, err = p.richText(dst)
		}
		return err
	})
	return dst, err
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value
		}
	}
	return ""
}

// escapeAt reads the _x000D_ with which a workbook spells what XML cannot.
func escapeAt(s string) (rune, bool) {
	if len(s) < escapeLength || s[:2] != "_x" || s[6] != '_' {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}

const escapeLength = len("_x0000_")

func unescape(s string) string {
	if !strings.Contains(s, "_x") {
		return s
	}
	var out strings.Builder
	for s != "" {
		r, ok := escapeAt(s)
		if !ok {
			out.WriteByte(s[0])
			s = s[1:]
			continue
		}
		s = s[escapeLength:]
		if low, ok := escapeAt(s); ok && utf16.IsSurrogate(r) {
			r, s = utf16.DecodeRune(r, low), s[escapeLength:]
		}
		out.WriteRune(r)
	}
	return out.String()
}
