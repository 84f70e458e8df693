package scalar

import (
	"math/big"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/runtime/calendar"
	"pkgflow/runtime/decimal"
)

func TestNumbersAgreeWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[-+]?[0-9]{1,24}(\.[0-9]{1,20}0{0,3})?(e-?[0-9]{1,2})?`).Draw(t, "text")
		precision := rapid.IntRange(1, 38).Draw(t, "precision")
		scale := rapid.IntRange(0, precision).Draw(t, "scale")
		exact, _ := new(big.Rat).SetString(text)
		factor, _ := new(big.Rat).SetString("1e" + strconv.Itoa(scale))
		unscaled := new(big.Rat).Mul(exact, factor)
		fits := unscaled.IsInt() && len(strings.TrimPrefix(unscaled.Num().String(), "-")) <= precision
		if got, err := ParseDecimal(text, precision, scale, '.'); fits != (err == nil) || fits && got.Big().Cmp(unscaled.Num()) != 0 {
			t.Fatalf("ParseDecimal = %s, %v", got.Text(scale), err)
		}
		fits = exact.IsInt() && exact.Num().IsInt64() && !strings.Contains(text, "e")
		if got, err := parseInt(text); fits != (err == nil) || fits && got != exact.Num().Int64() {
			t.Fatalf("ParseInt = %d, %v", got, err)
		}
		want, _ := strconv.ParseFloat(text, 64)
		if got, err := ParseFloat(strings.Replace(text, ".", ",", 1), ','); err != nil || got != want {
			t.Fatalf("ParseFloat = %v, %v", got, err)
		}
	})
}

// A leading space turns the quick paths off, and must change nothing else.
func TestQuickPathsAgreeWithThePlainOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spoil := func(s string) string {
			b := []byte(s)
			b[rapid.IntRange(0, len(b)-1).Draw(t, "place")] = rapid.OneOf(rapid.Byte(), rapid.ByteRange('+', ';')).Draw(t, "byte")
			return string(b)
		}
		for text, parse := range map[string]func(string) (int64, error){
			spoil("2024-02-29"): ParseDate, spoil("23:50:59"): ParseTime,
			spoil("2025-12-31 19:06:18"): ParseDateTime, spoil("-12345678901234567"): parseInt,
			spoil(rapid.StringMatching(`-?[0-9]{1,9}`).Draw(t, "int")): parseInt,
			spoil(rapid.StringMatching(`-?[0-9]{0,8}\.[0-9]{0,4}`).Draw(t, "decimal")): func(s string) (int64, error) {
				v, err := ParseDecimal(s, 9, 3, '.')
				return int64(v.Lo), err
			},
		} {
			quick, quickErr := parse(text)
			if plain, plainErr := parse(" " + text); quick != plain || (quickErr == nil) != (plainErr == nil) {
				t.Fatalf("%q gives %d, %v and %d, %v", text, quick, quickErr, plain, plainErr)
			}
		}
	})
}

func TestNumberFormatsWriteAndRead(t *testing.T) {
	for _, c := range []struct{ format, value, text, back string }{
		{"N2", "-1234567.895", "-1,234,567.90", "-1234567.9"},
		{"N0", "999.5", "1,000", "1000"},
		{"F2", "-0.001", "0.00", "0"},
		{"D6", "-42", "-000042", "-42"},
		{"E2", "99960", "1.00E+005", "100000"},
		{"0.0#e0", "0.00012", "1.2e-4", "0.00012"},
		{"P1", "0.1234", "12.3 %", "0.123"},
		{"#.##", "0.5", ".5", "0.5"},
		{"$#,##0.00", "-1200", "-$1,200.00", "-1200"},
		{"#,##0.00;(#,##0.00);-", "-1200", "(1,200.00)", "-1200"},
		{"#,##0.00;(#,##0.00);-", "0", "-", "0"},
		{"0;0-", "-7", "7-", "-7"},
		{"0;;'nil'", "-7", "-7", "-7"},
		{"#,##0,K", "1234567", "1,235K", "1235000"},
		{"(###) ###-####", "5551234567", "(555) 123-4567", "5551234567"},
		{`0\%`, "12", "12%", "12"},
	} {
		f, err := CompileNumberFormat(c.format, '.')
		if err != nil {
			t.Fatal(err)
		}
		v, _ := ParseDecimal(c.value, 38, 6, '.')
		want, _ := ParseDecimal(c.back, 38, 6, '.')
		if got, float := string(f.AppendDecimal(nil, v, 6)), string(f.AppendFloat(nil, v.Float64(6))); got != c.text || float != c.text {
			t.Errorf("%s writes %s as %q and %q, want %q", c.format, c.value, got, float, c.text)
		}
		if got, err := f.ParseDecimal(c.text, 38, 6); err != nil || got != want {
			t.Errorf("%s reads %q as %s, %v", c.format, c.text, got.Text(6), err)
		}
	}
}

func TestTimePatternsWriteAndRead(t *testing.T) {
	const moment = "2025-03-04 15:06:08.12-03:30"
	utc, offset, _ := ParseDateTimeOffset(moment)
	for pattern, want := range map[string]string{
		"o":                             "2025-03-04T15:06:08.1200000-03:30",
		"u":                             "2025-03-04 18:36:08Z",
		"r":                             "Tue, 04 Mar 2025 18:36:08 GMT",
		"dddd d MMMM yy h:m:s.FFF tt K": "Tuesday 4 March 25 3:6:8.12 PM -03:30",
		`yyyyMMddHHmmssff\h'mm'zzz`:     "2025030415060812hmm-03:30",
	} {
		p, err := CompileTimePattern(pattern)
		if err != nil {
			t.Fatal(err)
		}
		got := string(p.AppendDateTimeOffset(nil, utc, offset))
		back, _, err := p.ParseDateTimeOffset(got)
		if got != want || err != nil || back != utc && (!p.utc || back != utc-120*calendar.TicksPerMillisecond) {
			t.Errorf("%s writes %q and reads %s, %v", pattern, got, AppendDateTime(nil, back), err)
		}
	}
}

func TestNoFormatOrTextPanics(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[-+0-9.,:/ eTZ%(é]{0,24}`).Draw(t, "text")
		if f, err := CompileNumberFormat(rapid.StringMatching(`[0#.,;%Ee+'\\ xN2-]{0,10}`).Draw(t, "format"), '.'); err == nil {
			_, _ = f.ParseFloat(string(f.AppendFloat(nil, rapid.Float64().Draw(t, "float"))))
			_, _ = f.ParseInt(text)
		}
		if p, err := CompileTimePattern(rapid.StringMatching(`[yMdHhmsfFtzK.%'\\ ]{0,10}`).Draw(t, "pattern")); err == nil {
			ticks := rapid.Int64Range(calendar.MinTicks, calendar.MaxTicks).Draw(t, "ticks")
			for _, s := range []string{text, string(p.AppendDateTime(nil, ticks))} {
				if got, err := p.ParseDateTime(s); err == nil && !calendar.ValidTicks(got) {
					t.Fatalf("%q is out of range", s)
				}
			}
		}
		if v, err := ParseDecimal(text, 38, 2, ','); err == nil && !v.FitsPrecision(decimal.MaxPrecision) {
			t.Fatalf("%q is out of range", text)
		}
	})
}

func parseInt(s string) (int64, error) { return ParseIntMark(s, '.') }
