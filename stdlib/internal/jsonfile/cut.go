package jsonfile

import (
	"errors"
	"fmt"
	"strings"

	"pkgflow/runtime/vec"
)

// chunk is some whole records of one text.
type chunk struct {
	data []byte
	// firstLine is set for JSON lines, which the chunk's reader splits. An array has records.
	firstLine int64
	records   []record
}

// record is an item of an array. It starts in a chunk's data where the one before it ends.
type record struct {
	end int
	at  place
}

var errStopped = errors.New("no more chunks are wanted")

// cutter cuts a text into chunks, which is the only serial work of reading.
type cutter struct {
	window
	size int
	// chunk is being filled; full hands it over, and sets the next.
	chunk *chunk
	full  func() bool
}

func (k *cutter) lines() error {
	for k.has(1) {
		k.has(k.size)
		end, err := k.lineEnd(min(k.size, len(k.text())) - 1)
		if err != nil {
			return err
		}
		k.chunk.data, k.chunk.firstLine = append(k.chunk.data, k.text()[:end]...), k.at.line
		if k.advance(end); !k.full() {
			return errStopped
		}
	}
	return k.err
}

// lineEnd returns the end of the line that holds an offset.
func (k *cutter) lineEnd(offset int) (int, error) {
	start := strings.LastIndexByte(k.text()[:offset], '\n') + 1
	for {
		text := k.text()
		text = text[:min(len(text), start+maxRecordBytes+1)]
		if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
			return offset + i + 1, nil
		}
		if start > 0 {
			return start, nil // the lines above come first, whatever is wrong with this one
		}
		if len(text) > maxRecordBytes {
			return 0, k.tooLong("if the file is one array and not JSON lines, set lines = false")
		}
		if offset = len(text); !k.more() {
			return offset, k.err
		}
	}
}

// document cuts the array that some keys lead to, and checks all that is around it.
func (k *cutter) document(path []step) error {
	if err := k.descend(path, 0); err != nil {
		return err
	}
	if k.peek(); k.has(1) {
		return k.fail("text follows the end of the document; if each line is a record, set lines = true")
	}
	return k.err
}

func (k *cutter) descend(path []step, depth int) error {
	first := k.peek()
	switch {
	case len(path) == 0 && first == '[':
		return k.items(']', k.record)
	case len(path) == 0 && first == '{' && depth == 0:
		return k.fail("the file starts with an object, not an array; set lines = true if each line is a record, or `records` to the key of the array")
	case len(path) == 0:
		return k.expected("the [ of an array of records")
	case first != '{':
		return k.expected(fmt.Sprintf("the { of an object with the key %q, which `records` names,", path[0].key))
	}
	found, opening := false, k.at
	var others []string
	err := k.members(func(key string) error {
		switch {
		case key != path[0].key:
			if len(others) < 10 {
				others = append(others, fmt.Sprintf("%.40q", key))
			}
			return k.skip(depth + 1)
		case found:
			return k.fail(fmt.Sprintf("the key %q, which `records` names, comes twice; remove one", key))
		}
		found = true
		return k.descend(path[1:], depth+1)
	})
	if err == nil && !found {
		return malformed(k.file, opening, fmt.Sprintf("the object has no key %q, only [%s]; correct `records`", path[0].key, strings.Join(others, ", ")))
	}
	return err
}

// items calls item at the start of each one in an array or an object.
func (k *cutter) items(closing byte, item func() error) error {
	k.advance(1)
	for more := k.peek() != closing; more; {
		if err := item(); err != nil {
			return err
		}
		next := k.peek()
		if more = next == ','; more {
			k.advance(1)
			k.peek()
		} else if next != closing {
			return k.expected("a comma or " + string(closing))
		}
	}
	k.advance(1)
	return nil
}

func (k *cutter) members(value func(key string) error) error {
	return k.items('}', func() error {
		if k.peek() != '"' {
			return k.expected("a key in double quotes")
		}
		text, err := k.scalar()
		if err != nil {
			return err
		}
		key, _ := new(lexer).unescape(text[1 : len(text)-1]) // half a surrogate pair matches no path
		if k.peek() != ':' {
			return k.expected("a colon")
		}
		k.advance(1)
		return value(key)
	})
}

// skip passes a value of any size.
func (k *cutter) skip(depth int) error {
	switch first := k.peek(); {
	case first != '{' && first != '[':
		_, err := k.scalar()
		return err
	case depth >= maxDepth:
		return k.fail(tooDeep)
	case first == '{':
		return k.members(func(string) error { return k.skip(depth + 1) })
	}
	return k.items(']', func() error { return k.skip(depth + 1) })
}

func (k *cutter) value() (string, error) {
	text, err := k.span()
	if err == nil && text == "" {
		err = k.expected("a value")
	}
	return text, err
}

func (k *cutter) scalar() (string, error) {
	text, err := k.value()
	if err != nil {
		return "", err
	}
	p := recordParser{lexer: lexer{text: text}}
	ok := p.value(nil, 0)
	if k.advance(p.at); !ok {
		return "", k.fail(p.problem)
	}
	return text[:p.at], nil
}

func (k *cutter) record() error {
	text, err := k.value()
	if err != nil {
		return err
	}
	c := k.chunk
	c.data = append(c.data, vec.Bytes(text)...)
	c.records = append(c.records, record{len(c.data), k.at})
	if k.advance(len(text)); len(c.data) >= k.size && !k.full() {
		return errStopped
	}
	return nil
}
