package scan

import (
	"fmt"
	"strings"
)

var closers = map[byte]byte{'"': '"', '[': ']', '`': '`'}

// SplitName cuts a name such as `sales.[Order Lines]` at its dots and takes the quotes off its
// parts, of which there may be up to most. A part without quotes is taken as it stands.
func SplitName(name string, most int) ([]string, error) {
	var parts []string
	for rest := name; len(parts) < most; {
		part, after, ok := cutPart(rest)
		if !ok || part == "" || strings.ContainsRune(part, 0) {
			break
		}
		if parts = append(parts, part); after == "" {
			return parts, nil
		}
		rest = after[1:]
	}
	return nil, fmt.Errorf(`%q is not a table's name: write up to %d parts with dots between them, and a part that has a dot in "quotes"`, name, most)
}

// cutPart returns the first part of a name, and the rest from its dot on.
func cutPart(name string) (part, rest string, ok bool) {
	if name == "" {
		return "", "", false
	}
	closer, quoted := closers[name[0]]
	if !quoted {
		part, _, _ = strings.Cut(name, ".")
		return part, name[len(part):], true
	}
	var b strings.Builder
	for i := 1; i < len(name); i++ {
		if name[i] == closer {
			if i++; i == len(name) || name[i] != closer {
				return b.String(), name[i:], i == len(name) || name[i] == '.'
			}
		}
		b.WriteByte(name[i])
	}
	return "", "", false
}

// quotePart spells one part of a name so that SplitName gives it back.
func quotePart(part string) string {
	if !strings.ContainsAny(part, ".\"[`") {
		return part
	}
	return `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
}
