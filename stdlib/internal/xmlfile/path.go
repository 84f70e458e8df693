package xmlfile

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	pathRemedy    = `write a path such as "price", "@id", "address/city", "phone[2]", "../@date" or "."`
	elementRemedy = `write the name of the element that is a row, such as "order", or a path such as "/orders/order"`

	xmlNamespace      = "http://www.w3.org/XML/1998/namespace"
	instanceNamespace = "http://www.w3.org/2001/XMLSchema-instance"

	// nameStart is XML 1.0's NameStartChar, less the colon.
	nameStart = `A-Z_a-z\x{C0}-\x{D6}\x{D8}-\x{F6}\x{F8}-\x{2FF}\x{370}-\x{37D}\x{37F}-\x{1FFF}\x{200C}\x{200D}\x{2070}-\x{218F}` +
		`\x{2C00}-\x{2FEF}\x{3001}-\x{D7FF}\x{F900}-\x{FDCF}\x{FDF0}-\x{FFFD}\x{10000}-\x{EFFFF}`
)

var (
	namePattern = regexp.MustCompile(`^[` + nameStart + `][-.0-9\x{B7}\x{300}-\x{36F}\x{203F}\x{2040}` + nameStart + `]*$`)
	nthPattern  = regexp.MustCompile(`^(.+)\[([1-9]\d{0,8})\]$`)
)

// names is the steps of a path. One without a Space matches an element in any namespace.
type names []xml.Name

func parseName(text string, namespaces map[string]string) (xml.Name, error) {
	name := xml.Name{Local: text}
	if prefix, local, ok := strings.Cut(text, ":"); ok {
		if name = (xml.Name{Space: namespaces[prefix], Local: local}); prefix == "xml" {
			name.Space = xmlNamespace
		}
		if name.Space == "" {
			return name, fmt.Errorf("the prefix %q is not in `namespaces`", prefix)
		}
	}
	if !namePattern.MatchString(name.Local) {
		return name, fmt.Errorf("%q is not an XML name", text)
	}
	return name, nil
}

func parseNames(steps []string, namespaces map[string]string) (names, error) {
	parsed := make(names, len(steps))
	for i, step := range steps {
		var err error
		if parsed[i], err = parseName(step, namespaces); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

// end reports whether the innermost of the open elements have these names.
func (n names) end(open []element) bool {
	if len(n) > len(open) {
		return false
	}
	for i := range n {
		want, got := n[len(n)-1-i], open[len(open)-1-i].name
		if want.Local != got.Local || want.Space != "" && want.Space != got.Space {
			return false
		}
	}
	return true
}

// path leads from a row's element up to a base, and from that down to a value.
type path struct {
	up        int
	down      names
	attribute xml.Name // none for the element's text
	// nth picks one of several matches, from 1. With 0 there must be only one.
	nth int
	// column is the one that gets the value.
	column int
}

func parsePath(text string, namespaces map[string]string) (p path, err error) {
	if match := nthPattern.FindStringSubmatch(text); match != nil {
		text = match[1]
		p.nth, _ = strconv.Atoi(match[2]) // at most nine digits
	}
	steps := strings.Split(text, "/")
	if steps[0] == "." {
		steps = steps[1:]
	}
	for ; len(steps) > 0 && steps[0] == ".."; steps = steps[1:] {
		p.up++
	}
	if last := len(steps) - 1; last >= 0 && strings.HasPrefix(steps[last], "@") {
		if p.attribute, err = parseName(steps[last][1:], namespaces); err != nil {
			return p, err
		}
		steps = steps[:last]
	} else if p.up > 0 && last < 0 {
		return p, fmt.Errorf("%q is an element around the row, and no value", text)
	}
	p.down, err = parseNames(steps, namespaces)
	return p, err
}
