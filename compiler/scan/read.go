package scan

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pkgflow/compiler/types"
)

// MaxFileSize is the size in bytes of the largest scan.
const MaxFileSize = 64 << 20

// errNotAScan is Decode's error for a file of some other kind.
var errNotAScan = errors.New("it does not start as a scan does, with the word scan and a version")

var errBadLine = errors.New("this is not a line that pkgc scan writes")

// Decode reads what Encode wrote, in this release or an earlier one.
func Decode(data []byte) (*Database, error) {
	data, _, err := transform.Bytes(xunicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	var d *Database
	for i, line := range strings.Split(string(data), "\n") {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "//") {
			continue
		}
		fields, err := split(line)
		if d == nil {
			if err := checkVersion(fields); err != nil {
				return nil, err
			}
			d = &Database{}
		} else if err == nil {
			err = d.add(fields[0], fields[1:])
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	switch {
	case d == nil:
		return nil, errNotAScan
	case d.Dialect == "":
		return nil, errors.New("it names no dialect")
	}
	return d, nil
}

func checkVersion(fields []string) error {
	if len(fields) != 2 || fields[0] != "scan" {
		return errNotAScan
	}
	version, err := strconv.Atoi(fields[1])
	switch {
	case err != nil || version < 1:
		return errNotAScan
	case version > formatVersion:
		return fmt.Errorf("it has format %d and this release reads up to %d; upgrade pkgflow", version, formatVersion)
	}
	return nil
}

// split cuts a line into words and quoted names.
func split(line string) (fields []string, err error) {
	for line != "" {
		end := strings.IndexFunc(line+" ", unicode.IsSpace)
		field := line[:end]
		if line[0] == '"' {
			quoted, err := strconv.QuotedPrefix(line)
			if err != nil {
				return nil, errBadLine
			}
			end = len(quoted)
			field, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		}
		fields, line = append(fields, field), strings.TrimSpace(line[end:])
	}
	return fields, nil
}

func (d *Database) add(keyword string, rest []string) error {
	isTable := keyword == "table" || keyword == "view"
	switch {
	case keyword == "dialect" && len(rest) == 1:
		d.Dialect = rest[0]
	case keyword == "case" && len(rest) == 1 && rest[0] == "exact":
		d.ExactCase = true
	case keyword == "search" && len(rest) > 0:
		d.Search = rest
	case isTable && len(rest) == 1:
		d.Tables = append(d.Tables, Table{Name: rest[0], View: keyword == "view"})
	case isTable && len(rest) == 3 && rest[1] == "in":
		d.Tables = append(d.Tables, Table{Schema: rest[2], Name: rest[0], View: keyword == "view"})
	case len(d.Tables) > 0:
		return d.Tables[len(d.Tables)-1].add(keyword, rest)
	default:
		return errBadLine
	}
	return nil
}

func (t *Table) add(keyword string, rest []string) error {
	if (keyword == "primary" || keyword == "unique") && len(rest) > 0 {
		t.Keys = append(t.Keys, Key{Primary: keyword == "primary", Columns: rest})
		return nil
	}
	if keyword != "column" || len(rest) < 3 {
		return errBadLine
	}
	columnType, err := parseType(rest[1])
	column := Column{Name: rest[0], Type: columnType, Declared: rest[2]}
	for _, flag := range rest[3:] {
		switch flag {
		case "identity":
			column.Identity, column.Defaulted = true, true
		case "default":
			column.Defaulted = true
		case "computed":
			column.Computed = true
		default:
			return errBadLine
		}
	}
	t.Columns = append(t.Columns, column)
	return err
}

func parseType(text string) (t types.Type, err error) {
	text, t.Nullable = strings.CutSuffix(text, "?")
	if text == otherType {
		return t, nil
	}
	name, size, sized := strings.Cut(text, "(")
	err = t.Kind.UnmarshalText([]byte(name))
	if sized && t.Kind == types.Decimal {
		_, err = fmt.Sscanf(size, "%d,%d", &t.Precision, &t.Scale)
	} else if sized {
		_, err = fmt.Sscanf(size, "%d", &t.Length)
	}
	sound := types.Bool <= t.Kind && t.Kind <= types.UUID && 0 <= t.Scale && t.Scale <= t.Precision && t.Precision <= types.MaxDigits
	if err != nil || !sound || t.NotNull().String() != text {
		return t, fmt.Errorf("%.40q is not the type of a column", text)
	}
	return t, nil
}
