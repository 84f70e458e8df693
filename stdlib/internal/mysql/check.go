package mysql

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/decimal"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/dbshared"
)

// Even in strict mode, MySQL rounds numbers and seconds, pads bytes and takes an enum's member in
// any case, without a word. The checks of this file refuse such values first.

func insist(code, problem string, holds func(v *vec.Vector, i int32) bool) dbshared.Check {
	return func(v *vec.Vector, i int32) (string, string) {
		if holds(v, i) {
			return "", ""
		}
		return code, problem
	}
}

func (c *column) checkOf(kind types.Kind) dbshared.Check {
	switch {
	case kind == types.Int:
		return c.checkInteger()
	case kind == types.Decimal && c.unsigned:
		return insist(vec.CodeOverflow, "it is out of the unsigned range; make the column a signed DECIMAL", func(v *vec.Vector, i int32) bool {
			high, _ := v.Words(i)
			return high == 0 || high > 0 && c.base == "decimal"
		})
	case kind == types.Float && (c.base == "float" || c.size > 0):
		return insist(vec.CodeTruncation, "it would be rounded; make the column a plain DOUBLE, or round the value", c.holdsFloat)
	case dbshared.HasTicks(kind):
		return c.checkTicks()
	case c.base == "enum", c.base == "set":
		return c.checkMembers()
	case c.base == "binary":
		return insist(vec.CodeTruncation, fmt.Sprintf("it holds exactly %d bytes; make the column VARBINARY", c.size),
			func(v *vec.Vector, i int32) bool { return len(v.Strs[i]) == c.size })
	case kind == types.String, kind == types.Bytes:
		return c.checkText()
	}
	return nil
}

func (c *column) checkInteger() dbshared.Check {
	var least, most int64
	switch bits := integerBits[c.base]; {
	case c.base == "year":
		least, most = 1901, 2155
	case c.base == "bit":
		most = math.MaxInt64 >> max(63-c.size, 0)
	case bits == 64:
		return nil
	case c.unsigned:
		most = 1<<bits - 1
	default:
		least, most = -1<<(bits-1), 1<<(bits-1)-1
	}
	return insist(vec.CodeOverflow, fmt.Sprintf("it holds %d to %d; make the column BIGINT", least, most),
		func(v *vec.Vector, i int32) bool { return least <= v.Ints[i] && v.Ints[i] <= most })
}

// holdsFloat reports whether the text that would come back reads as the value.
func (c *column) holdsFloat(v *vec.Vector, i int32) bool {
	var buffer [32]byte
	value := v.Floats[i]
	survives := func(format byte, digits, bits int) bool {
		back, _ := strconv.ParseFloat(vec.View(strconv.AppendFloat(buffer[:0], value, format, digits, bits)), 64) // infinity differs too
		return back == value
	}
	return (c.size == 0 || survives('f', c.scale, 64)) && (c.base != "float" || float64(float32(value)) == value || survives('e', -1, 32))
}

func (c *column) checkTicks() dbshared.Check {
	unit, epoch := decimal.Pow10[7-c.size], calendar.Join(0, 0)
	problem := fmt.Sprintf("it keeps %d decimals of a second; cut the value with dateTrunc", c.size)
	return func(v *vec.Vector, i int32) (string, string) {
		switch {
		case v.Ints[i]%unit != 0:
			return vec.CodeTruncation, problem
		case c.base == "timestamp" && v.Ints[i] <= epoch: // its end depends on the server, which checks that
			return vec.CodeOverflow, "it starts in 1970; make the column DATETIME"
		}
		return "", ""
	}
}

var (
	member    = regexp.MustCompile(`'((?:[^']|'')*)'`)
	unescaper = strings.NewReplacer(`''`, `'`, `\\`, `\`, `\n`, "\n", `\r`, "\r", `\0`, "\x00")
)

func (c *column) checkMembers() dbshared.Check {
	members := map[string]bool{}
	for _, match := range member.FindAllStringSubmatch(c.Declared, -1) {
		members[unescaper.Replace(match[1])] = true
	}
	return insist(vec.CodeConversion, "it is not spelled as a member is; correct the value, or add the member", func(v *vec.Vector, i int32) bool {
		if c.base == "enum" {
			return members[v.Strs[i]]
		}
		for part := range strings.SplitSeq(v.Strs[i], ",") {
			if !members[part] {
				return v.Strs[i] == ""
			}
		}
		return true
	})
}

var byteLimits = map[string]int64{"tiny": 1<<8 - 1, "": 1<<16 - 1, "medium": 1<<24 - 1, "long": 1<<32 - 1}

// byteLimit is 0 for a column whose length is not counted in bytes.
func (c *column) byteLimit() int64 {
	if c.base == "varbinary" {
		return int64(c.size)
	}
	if size := strings.TrimSuffix(strings.TrimSuffix(c.base, "text"), "blob"); size != c.base {
		return byteLimits[size]
	}
	return 0
}

// lacks tells the characters that a character set does not have. The server checks the other sets.
var lacks = map[string]func(rune) bool{
	"ascii":   func(r rune) bool { return r > 0x7f },
	"utf8":    func(r rune) bool { return r > 0xffff },
	"utf8mb3": func(r rune) bool { return r > 0xffff },
	"latin1": func(r rune) bool {
		_, has := charmap.Windows1252.EncodeRune(r)
		return !has && r > 0xff
	},
}

func (c *column) checkText() dbshared.Check {
	charset, _, _ := strings.Cut(c.collation, "_")
	lacked, limit := lacks[charset], c.byteLimit()
	if charset != "" && !strings.HasPrefix(charset, "utf8") {
		limit = 0 // it counts other bytes than ours
	}
	tooLong := fmt.Sprintf("it holds %d bytes; make the column longer", limit)
	foreign := fmt.Sprintf("its character set, %s, lacks one of the characters; convert the column to utf8mb4", charset)
	return func(v *vec.Vector, i int32) (string, string) {
		switch {
		case limit > 0 && int64(len(v.Strs[i])) > limit:
			return vec.CodeTruncation, tooLong
		case lacked != nil && strings.ContainsFunc(v.Strs[i], lacked):
			return vec.CodeEncoding, foreign
		}
		return "", ""
	}
}
