package convert

import (
	"strings"
	"testing"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

var (
	intType    = types.Of(types.Int)
	floatType  = types.Of(types.Float)
	money      = types.DecimalOf(9, 2)
	dateType   = types.Of(types.Date)
	timeType   = types.Of(types.Time)
	dateTime   = types.Of(types.DateTime)
	offsetType = types.Of(types.DateTimeOffset)
	stringType = types.Of(types.String)
	three      = types.Type{Kind: types.String, Length: 3}
)

// matches takes a want of the form code~words as a fault whose message has the words.
func matches(got, want string) bool {
	code, words, fault := strings.Cut(want, "~")
	return got == want || fault && strings.HasPrefix(got, code+"~") && strings.Contains(got, words)
}

func outcome(dst *vec.Vector, faults vec.Faults) string {
	if len(faults) > 0 {
		return faults[0].Code + "~" + faults[0].Message
	}
	return Format(dst.Value(0), dst.Type)
}

func TestCellsAsPeopleSaveThem(t *testing.T) {
	for _, group := range []struct {
		to      types.Type
		options Options
		cells   map[string]string
	}{
		{types.Of(types.Bool), Options{}, map[string]string{"YES": "true", "0": "false", "2": "conversion~yes, no"}},
		{intType, Options{}, map[string]string{
			" +12 ": "12", "12.0": "12", "-9223372036854775808": "-9223372036854775808", " ": "null~int?",
			"9223372036854775808": "overflow~decimal(38,0)", "4.32": "truncation~round", "1.23457E+11": "conversion~scientific",
			"1,234": "conversion~decimal_mark", "1,234,567": "conversion~format", "-": "conversion~not a number",
		}},
		{intType.OrNull(), Options{Format: "X"}, map[string]string{"": "null", "fF": "255", "g": "conversion~format"}},
		{floatType, Options{}, map[string]string{
			"1e21": "1e+21", "NaN": "conversion~", "Inf": "conversion~", "0x10": "conversion~", "1e999": "overflow~", "1e-999": "overflow~",
		}},
		{money, Options{}, map[string]string{
			".5": "0.50", "1.2300": "1.23", "1.234": "truncation~", "10000000": "overflow~", "$5": "conversion~format",
			"12,5": `conversion~decimal_mark = ","`, "1.234,50": "conversion~decimal_mark", "1e999999999999999999999": "overflow~",
		}},
		{money, Options{DecimalMark: ','}, map[string]string{"12,5": "12.50", "12.5": `conversion~decimal_mark = "."`, "1.234": "conversion~format"}},
		{money, Options{Format: "N"}, map[string]string{"1,234.5": "1234.50", "1234": "1234.00", "12,5": "conversion~decimal_mark", "0,125": "conversion~"}},
		{money, Options{Format: "N", DecimalMark: ','}, map[string]string{"-1.234,5": "-1234.50", "1\u00a0234": "1234.00"}},
		{dateType, Options{}, map[string]string{
			" 2025/3/4 ": "2025-03-04", "20250304": "2025-03-04", "2025-03-04T00:00:00.000": "2025-03-04",
			"03/04/2025": "conversion~format =", "25-03-04": "conversion~format =", "03042025": "conversion~format =",
			"2025-02-29": "conversion~no such day", "0000-01-01": "conversion~", "2025-03-04 00:01": "truncation~datetime",
		}},
		{dateType, Options{Format: "dd/MM/yyyy"}, map[string]string{
			"3/4/2025": "2025-04-03", "03/04/2025 00:00:00": "2025-04-03", "03/04/2025 10:00": "conversion~format",
			"03/04/25": "conversion~format", "04/25/2025": "conversion~format",
		}},
		{dateType, Options{Format: "dd-MMM-yy"}, map[string]string{"04-MAR-49": "2049-03-04", "04-mar-50": "1950-03-04"}},
		{timeType, Options{}, map[string]string{
			"9:05": "09:05:00", "12:05 am": "00:05:00", "10:00:00.123456700": "10:00:00.1234567",
			"10:00:00.12345678": "truncation~", "24:00:00": "conversion~", "13:00 AM": "conversion~",
		}},
		{dateTime, Options{}, map[string]string{"2025-03-04": "2025-03-04 00:00:00", "2025-03-04T11:06Z": "conversion~datetimeoffset"}},
		{offsetType, Options{}, map[string]string{
			"2025-03-04T11:06:18.50 +0200": "2025-03-04 11:06:18.5+02:00", "2025-03-04 11:06": "conversion~no offset",
			"2025-03-04 11:06+14:01": "overflow~", "0001-01-01 00:00+01": "overflow~",
		}},
		{types.Of(types.UUID), Options{}, map[string]string{
			"{F81D4FAE-7DEC-11D0-A765-00A0C91E6BF6}": "f81d4fae-7dec-11d0-a765-00a0c91e6bf6", "f81d": "conversion~",
		}},
		{types.Of(types.Bytes), Options{}, map[string]string{"0x00FF": "00ff", "abc": "conversion~"}},
		{three, Options{}, map[string]string{"äöü": "äöü", "": "", "abcd": "truncation~", strings.Repeat("é", 999): `truncation~é"…`}},
	} {
		group.options.Place = InFile
		p, err := NewParser(group.to, group.options)
		if err != nil {
			t.Fatal(err)
		}
		for cell, want := range group.cells {
			var faults vec.Faults
			dst := vec.New(group.to)
			dst.Reset(1)
			p.Parse(dst, []string{cell}, vec.AllRows(1), &faults)
			if got := outcome(dst, faults); !matches(got, want) {
				t.Errorf("%q as %s gives %s, want %s", cell, group.to, got, want)
			}
		}
	}
}

func TestFormatsThatWouldMisreadAreRefused(t *testing.T) {
	for format, to := range map[string]types.Type{
		"dd/mm/yyyy": dateType, "YYYY-MM-DD": dateType, "%d/%m/%Y": dateType, "dd/MM": dateType, "yyyy-MM-dd hh:mm": dateTime,
		"HH:MM": timeType, "'yyyy": dateType, "D2": money, "#.##0,00": money, "C2": money, "yyyy": intType, "N2": stringType,
	} {
		if _, err := NewParser(to, Options{Format: format}); err == nil {
			t.Errorf("%q is accepted for %s", format, to)
		}
	}
}

var commonCells = []struct {
	name   string
	to     types.Type
	format string
	cell   string
}{
	{"int", intType, "", "4837261"},
	{"decimal", money, "", "1234.56"},
	{"wide", types.DecimalOf(38, 10), "", "1234567890123456789012345678.0123456789"},
	{"grouped", money, "N2", "1,234.56"},
	{"float", floatType, "", "1234.5678"},
	{"date", dateType, "", "2025-03-04"},
	{"pattern", dateType, "dd/MM/yyyy", "04/03/2025"},
	{"datetime", dateTime, "", "2025-03-04 11:06:18"},
	{"offset", offsetType, "", "2025-03-04 11:06:18.123+02:00"},
	{"uuid", types.Of(types.UUID), "", "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"},
	{"bytes", types.Of(types.Bytes), "", strings.Repeat("0f", 40)},
}

const batchRows = 1024

// workload returns functions that read and write a batch of one cell.
func workload(t testing.TB, to types.Type, format, cell string) (parse, write func()) {
	p, err := NewParser(to, Options{Format: format})
	if err != nil {
		t.Fatal(err)
	}
	f, _ := NewFormatter(to, Options{Format: format})
	src, dst, rows := vec.New(stringType), vec.New(to), vec.AllRows(batchRows)
	src.Fill(batchRows, vec.Value{Str: cell})
	var faults vec.Faults
	var out []byte
	parse = func() {
		dst.Reset(batchRows)
		faults = faults[:0]
		p.Parse(dst, src.Strs, rows, &faults)
	}
	parse()
	return parse, func() {
		out = out[:0]
		for _, i := range rows {
			out = f.Append(out, dst, i)
		}
		if string(out[:len(cell)]) != cell {
			t.Fatalf("%s is written as %s", cell, out[:len(cell)])
		}
	}
}

func TestGoodCellsAllocateNothing(t *testing.T) {
	for _, c := range commonCells {
		parse, write := workload(t, c.to, c.format, c.cell)
		if n := testing.AllocsPerRun(2, func() { parse(); write() }); n > 0 {
			t.Errorf("%s: %v allocations a batch", c.name, n)
		}
	}
}

func BenchmarkCells(b *testing.B) {
	run := func(name string, batch func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				batch()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*batchRows), "ns/cell")
		})
	}
	for _, c := range commonCells {
		parse, write := workload(b, c.to, c.format, c.cell)
		run("parse/"+c.name, parse)
		run("write/"+c.name, write)
	}
	parse, _ := workload(b, intType, "", "n/a")
	run("parse/bad", parse)
}
