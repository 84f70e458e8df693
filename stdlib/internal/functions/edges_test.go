package functions_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const (
	minInt = "(-9223372036854775807 - 1)"
	maxInt = "9223372036854775807"
)

func TestEdgeValues(t *testing.T) {
	cases := [][2]string{
		{`round(9.995, 2)`, "10.00"},
		{`round(1.5, 3)`, "1.500"},
		{`round(1250.00, -2)`, "1300"},
		{`round(-1250, -2)`, "-1300"},
		{`round(5, 2)`, "5"},
		{`ceil(0.5, -3)`, "1000"},
		{`round(2675e-3, n)`, "2.68"},
		{`round(-4e-1)`, "0"},
		{`ceil(1e-300, 2)`, "0.01"},
		{`div(7.5, 0.2)`, "37"},
		{`div(75e-1, 2)`, "3"},
		{`hex(-1)`, "FFFFFFFFFFFFFFFF"},
		{`int(null)`, "null"},
		{`upper(maybe)`, "null"},
		{`decimal("1,234.50", 9, 2, "N")`, "1234.50"},
		{`string(x, "0.0")`, "1.3"},
		{`nullIf(1, null)`, "1"},
		{`nullIf(maybe, "")`, "null"},
		{`nullIf(1.50, 1.5)`, "null"},
		{`max(1, null)`, "null"},
		{`max([1, null, 3])`, "3"},
		{`min([])`, "null"},
		{`first([])`, "null"},
		{`sum([])`, "0"},
		{`mean([])`, "null"},
		{`mean([1, 2])`, "1.5000000000"},
		{`sum([` + maxInt + `, 1, -1])`, maxInt},
		{`max(date("2025-03-05"), d)`, "2025-03-05 00:00:00"},
		{`concat([1], [], [0.5])[0]`, "1.0"},
		{`len(uniq([{a: 1}, {a: 1}, {a: 2}]))`, "2"},
		{`sort([2.5, null, -1])[1]`, "-1.0"},
		{`join(map(range(5, 0, -2), string(#)), " ")`, "5 3 1"},
		{`len(range(1, 0))`, "0"},
		{`len(range(` + minInt + `, ` + maxInt + `, ` + maxInt + `))`, "3"},
		{`len(dates(date("9999-12-30"), date("9999-12-31")))`, "2"},
		{`dateAdd("hour", 1, date("2025-03-04"))`, "2025-03-04 01:00:00"},
		{`dateAdd("day", 1, datetimeoffset("2025-03-04 23:00 -05:00"))`, "2025-03-05 23:00:00-05:00"},
		{`date(datetimeoffset("2025-03-04 23:00 -05:00"))`, "2025-03-04"},
		{`dateTrunc("week", date("2025-03-04"))`, "2025-03-02"},
		{`dateTrunc("isoweek", date("2025-03-04"))`, "2025-03-03"},
		{`datePart("isoweek", date("2024-12-30"))`, "1"},
		{`dateDiff("minute", time("10:00:59"), time("10:01"))`, "1"},
		{`toUtc(datetime("2025-10-26 03:00"), "Europe/Paris")`, "2025-10-26 02:00:00"},
		{`toUtc(datetime("2025-10-26 01:59"), "Europe/Paris")`, "2025-10-25 23:59:00"},
		{`nthIndexOf("ééé", "éé", 2)`, "1"},
		{`nthIndexOf("ab", "", ` + maxInt + `)`, "-1"},
		{`repeat("", ` + maxInt + `) + "."`, "."},
		{`regexFind("b", "(a)?b", 1)`, "null"},
		{`regexReplace("5", "(?P<n>.)", "$$${n}")`, "$5"},
		{`stem("in/.profile")`, ".profile"},
		{`exists("in/a.csv/b")`, "false"},
		{"quoteName(db, `a\"b`)", `"a""b"`},
	}
	for k := range cases {
		cases[k][1] = "gives " + cases[k][1] + "\n"
	}
	expectLogged(t, cases)
}

func TestFaultsNameValueAndCause(t *testing.T) {
	expectLogged(t, [][2]string{
		{`int(x)`, "round(x) or trunc(x)"},
		{`int(lower("1x"), "N")`, `cannot read "1x" as int by the pattern "N"`},
		{`date(trim("31/02/2025"), "dd/MM/yyyy")`, `cannot read "31/02/2025" as date`},
		{`date(trim("04/03/2025 10"), "dd/MM/yyyy HH")`, `write date(datetime(x, "dd/MM/yyyy HH"))`},
		{`dateFromParts(2025, 2, 29)`, "year 2025, month 2, day 29 is not a day"},
		{`timeFromParts(24, 0, 0)`, "hour 24, minute 0, second 0 is not a time"},
		{`fromBase64("/wA=")`, "use bytesFromBase64"},
		{`fromBase64("!")`, `cannot read "!" as Base64`},
		{`encode("語", "windows-1252")`, "has a character that windows-1252 lacks"},
		{`decode(bytes("ff"))`, "not text in utf-8"},
		{`left(s, -1)`, "is -1; it must be 0 or more"},
		{`substring(s, -1)`, "the start is -1"},
		{`token(s, t, 0)`, "is 0; it must be 1 or more"},
		{`char(55296)`, "no character has the number 55296"},
		{`repeat(s, ` + maxInt + `)`, "limit of 64 MiB"},
		{`padLeft(s, ` + maxInt + `)`, "limit of 64 MiB"},
		{`replace(repeat("a", 10000), "a", repeat("b", 10000))`, "limit of 64 MiB"},
		{`len(range(` + minInt + `, ` + maxInt + `))`, "limit of 1000000 items"},
		{`len(range(1, 2, 0))`, "the step is 0"},
		{`len(dates(date("0001-01-01"), date("9999-12-31")))`, "limit of 1000000 items"},
		{`regexFind(s, s + "(")`, `"a b(" is not a regular expression`},
		{`abs(` + minInt + `)`, "does not fit an int"},
		{`div(` + minInt + `, -1)`, "does not fit int"},
		{`div(x, 0)`, "cannot divide 1.25 by zero"},
		{`round(` + maxInt + `, -1)`, "does not fit int"},
		{`round(decimal(repeat("9", 38), 38, 0), 1)`, "does not fit decimal(38,1)"},
		{`sum([` + maxInt + `, 1])`, "add up to more"},
		{`bitshl(1, 63)`, "does not fit an int"},
		{`ln(0)`, "0 has no logarithm"},
		{`sqrt(-1)`, "-1 has no square root"},
		{`pow(0, -1)`, "0 to the power -1 is not defined"},
		{`exp(1000)`, "too large for a float"},
		{`dateAdd("year", 8000, d)`, "outside the years 1 to 9999"},
		{`dateAdd("week", ` + minInt + `, d)`, "outside the years 1 to 9999"},
		{`dateAdd("hour", 2, time("23:00"))`, "outside its day"},
		{`dateAdd(lower("HOUR"), 2, date(d))`, "convert it with datetime(x)"},
		{`dateTrunc("week", date("0001-01-01"))`, "starts before the year 1"},
		{`toUtc(datetime("2025-10-26 02:30"), "Europe/Paris")`, `occurs twice in Europe/Paris, as the clocks go back; give the offset "+02:00" or "+01:00"`},
		{`withZone(datetime("2025-03-30 02:30"), "Europe/Paris")`, "does not occur in Europe/Paris"},
		{`withZone(datetime("1850-01-01"), "Europe/Paris")`, "an offset that a datetimeoffset cannot hold"},
		{`fromUtc(datetime("9999-12-31 23:00"), "+02:00")`, "outside the years 1 to 9999"},
		{`len(files("nowhere"))`, "nowhere does not exist"},
		{`len(files("in/a.csv"))`, "is a file; give the folder"},
		{`fileSize("in")`, "is a folder"},
		{`quoteName(db, "")`, "cannot be a name in SQL"},
	})
}

func TestMistakesAreFoundBeforeTheRun(t *testing.T) {
	cases := [][2]string{
		{`round(x, n)`, "must be a literal"},
		{`round(x, 39)`, "cannot round to 39 decimals"},
		{`decimal(x, 2, 3)`, "a scale of 0 to its precision"},
		{`int(d)`, "datetime cannot be converted to int"},
		{`date(20250304)`, `date(string(x), "yyyyMMdd")`},
		{`datetimeoffset(d)`, "withZone"},
		{`date(d, "yyyy")`, "a pattern reads text"},
		{`date(s, "dd/mm/yyyy")`, `"dd/mm/yyyy"`},
		{`string(time(d), "HH:MM")`, "minutes are mm"},
		{`string(x, "D5")`, "writes an int"},
		{`string(s, "N")`, "a pattern writes a number"},
		{`padLeft(s, 3, "ab")`, "exactly one character"},
		{`normalize(s, "C")`, "no normal form"},
		{`encode(s, "ansi")`, "no encoding"},
		{`regexFind(s, "(?=a)")`, "no lookaround"},
		{`regexFind(s, "(a)", 2)`, "has no group 2"},
		{`regexReplace(s, "(a)", "$1x")`, "uses $1x"},
		{`datePart("fortnight", d)`, "no date part"},
		{`dateAdd("day", 1, time(d))`, "a time has no day"},
		{`dateDiff("hour", d, time(d))`, "cannot be compared"},
		{`toUtc(d)`, "name its zone"},
		{`fromUtc(d, "Local")`, "no time zone"},
		{`fromUtc(d, "+15:00")`, "no time zone"},
		{`len(files("in", "[a"))`, "not a file pattern"},
		{`len(files("in", "../*"))`, "leads out of the folder"},
		{`join([1, 2])`, "not strings"},
		{`sum(["a"])`, "not numbers"},
		{`max(1, "a")`, "no type in common"},
		{`max(n)`, "nothing to be compared with"},
		{`len(sort([1], "down"))`, "no order"},
		{`len(dates(date(d), date(e), "hour"))`, "use day or a larger part"},
	}
	expressions := make([]string, len(cases))
	for k, c := range cases {
		expressions[k] = c[0]
	}
	log := run(t, expressions)
	for k, c := range cases {
		line := strings.Count(preamble, "\n") + 1 + k
		diagnostic := regexp.MustCompile(fmt.Sprintf(`examples.pkg:%d:\d+: error.*\n(?:[ \d].*\n)*`, line)).FindString(log)
		if !strings.Contains(diagnostic, c[1]) {
			t.Errorf("%s: want %q in\n%s", c[0], c[1], diagnostic)
		}
	}
}
