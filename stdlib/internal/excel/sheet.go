package excel

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const maxRowBytes = 16 << 20

// sheet gives the rows of an area, one after the other.
type sheet struct {
	*workbook
	name string
	area area
	xml  *part
	// row is the number of the row that was read last, and cells are its filled ones in the area.
	row     int
	cells   []cell
	ended   bool
	scratch []byte
}

// rowsDepth is that of <sheetData>, inside <worksheet>.
const rowsDepth = 2

func (s *sheet) place() string { return fmt.Sprintf("%s sheet %q", s.shown, s.name) }

func (s *sheet) start(name string) (err error) {
	if s.xml, err = s.open(name); err != nil {
		return err
	}
	for {
		e, ok, err := s.xml.child(min(s.xml.depth, 1))
		if err != nil || e.Name.Local == "sheetData" {
			return err
		}
		if !ok {
			return errors.New("it has no cells")
		}
	}
}

// next reads the next row that has a value in the area.
func (s *sheet) next() (bool, error) {
	for s.cells = s.cells[:0]; !s.ended && len(s.cells) == 0; {
		if err := s.readRow(); err != nil {
			return false, s.damaged(fmt.Sprintf("sheet %q near row %d", s.name, max(s.row, 1)), err)
		}
	}
	return !s.ended, nil
}

func (s *sheet) readRow() error {
	e, ok, err := s.xml.child(rowsDepth)
	if err != nil {
		return err
	}
	row := s.row + 1
	if number := attribute(e, "r"); number != "" {
		row, _ = strconv.Atoi(number) // what is no number is out of order
	}
	if ok && (row <= s.row || row > maxRows) {
		return fmt.Errorf("its rows are out of order, or more than %d", maxRows)
	}
	if s.ended = !ok || row > s.area.bottom; s.ended {
		// Only the end of a part verifies its checksum.
		_, err := io.Copy(io.Discard, s.xml.in)
		return err
	}
	s.row = row
	column, size := 0, 0
	return s.xml.children(func(e xml.StartElement) error {
		if e.Name.Local != "c" {
			return nil
		}
		last := column
		if column++; attribute(e, "r") != "" {
			column, _, _ = parseReference(attribute(e, "r"))
		}
		if column <= last || column > maxColumns {
			return fmt.Errorf("its cells are out of order, or more than %d", maxColumns)
		}
		if row < s.area.top || column < s.area.left || column > s.area.right {
			return nil
		}
		c, err := s.readCell(e)
		if c.column = column; c.kind != blank {
			s.cells = append(s.cells, c)
		}
		if size += len(c.text); size > maxRowBytes {
			return fmt.Errorf("a row has more than %d MiB", maxRowBytes>>20)
		}
		return err
	})
}

func (s *sheet) readCell(e xml.StartElement) (c cell, err error) {
	var formula, valued bool
	s.scratch = s.scratch[:0]
	err = s.xml.children(func(e xml.StartElement) (err error) {
		switch e.Name.Local {
		case "f":
			formula = true
		case "v":
			valued = true
			s.scratch, err = s.xml.text(s.scratch[:0])
		case "is":
			valued = true
			s.scratch, err = s.xml.richText(s.scratch[:0])
		}
		return err
	})
	stored, value := attribute(e, "t"), string(s.scratch)
	switch {
	case err != nil:
		return c, err
	case valued && (stored == "str" || stored == "inlineStr"):
		return cell{kind: text, text: unescape(value)}, nil
	case value == "" && formula:
		return cell{kind: uncomputed}, nil
	case value == "":
		return c, nil
	}
	c.text = strings.TrimSpace(value)
	switch stored {
	case "s":
		c.kind = text
		c.text, err = s.shared.get(c.text)
	case "b":
		c.kind, c.text = boolean, strconv.FormatBool(c.text != "0" && c.text != "false")
	case "e":
		c.kind = failure
	case "d":
		c.kind = isoDate
	case "", "n":
		c.kind = number
		if style := attribute(e, "s"); style != "" {
			if i, err := strconv.Atoi(style); err == nil && i >= 0 && i < len(s.dated) && s.dated[i] {
				c.kind = serial
			}
		}
	default:
		err = fmt.Errorf("a cell has the unknown type %.20q", stored)
	}
	return c, err
}
