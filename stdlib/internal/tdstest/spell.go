package tdstest

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"
)

// Spell decodes a value by MS-TDS 2.2.5.5, and uses nothing of the driver or of pkgflow. Text in a
// code page is given as an ASCII Go string, so that its bytes show.
func (c *Column) Spell(value []byte) string {
	switch {
	case value == nil:
		return "NULL"
	case c.isUnicode():
		return fromUTF16(value)
	}
	switch c.id {
	case typeBit, typeInt:
		return strconv.FormatInt(signed(value), 10)
	case typeFloat:
		if len(value) == 4 {
			return fmt.Sprint(math.Float32frombits(le.Uint32(value)))
		}
		return fmt.Sprint(math.Float64frombits(le.Uint64(value)))
	case typeMoney:
		return scaled(big.NewInt(signed(slices.Concat(value[4:], value[:4]))), 4) // the high half comes first
	case typeDecimal:
		digits := slices.Clone(value[1:])
		slices.Reverse(digits)
		n := new(big.Int).SetBytes(digits)
		if value[0] == 0 {
			n.Neg(n)
		}
		return scaled(n, c.scale)
	case typeGUID:
		return fmt.Sprintf("%08x-%04x-%04x-%x-%x", le.Uint32(value), le.Uint16(value[4:]), le.Uint16(value[6:]), value[8:10], value[10:])
	case typeChar, typeVarChar, typeText:
		return fmt.Sprintf("%+q", value)
	case typeDate, typeTime, typeDateTime, typeDateTime2, typeDateTimeOffset:
		return c.spellTime(value)
	}
	return fmt.Sprintf("0x%X", value)
}

// signed reads an integer. One of a single byte has no sign.
func signed(raw []byte) int64 {
	if len(raw) == 1 {
		return int64(raw[0])
	}
	spare := 64 - 8*len(raw)
	return int64(unsigned(raw)<<spare) >> spare
}

func scaled(n *big.Int, scale int) string {
	return new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}

func (c *Column) spellTime(value []byte) string {
	const clock = "15:04:05.9999999"
	at := func(year int, days int64, since time.Duration) time.Time {
		return time.Date(year, 1, 1+int(days), 0, 0, 0, 0, time.UTC).Add(since)
	}
	switch {
	case c.id == typeDate:
		return at(1, int64(unsigned(value)), 0).Format(time.DateOnly)
	case c.id == typeDateTime && len(value) == 4:
		return at(1900, int64(le.Uint16(value)), time.Duration(le.Uint16(value[2:]))*time.Minute).Format(time.DateTime)
	case c.id == typeDateTime:
		since := (time.Duration(le.Uint32(value[4:])) * time.Second / 300).Round(time.Millisecond)
		return at(1900, signed(value[:4]), since).Format("2006-01-02 " + clock)
	}
	size := []int{3, 3, 3, 4, 4, 5, 5, 5}[c.scale]
	since := time.Duration(unsigned(value[:size])) * time.Duration(math.Pow10(9-c.scale))
	if c.id == typeTime {
		return at(1, 0, since).Format(clock)
	}
	utc := at(1, int64(unsigned(value[size:size+3])), since)
	if c.id == typeDateTime2 {
		return utc.Format("2006-01-02 " + clock)
	}
	return utc.In(time.FixedZone("", 60*int(signed(value[size+3:])))).Format("2006-01-02 " + clock + "-07:00")
}
