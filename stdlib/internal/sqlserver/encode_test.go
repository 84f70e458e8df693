package sqlserver

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"pkgflow/compiler/types"
	"pkgflow/runtime/calendar"
	"pkgflow/runtime/dialect"
	"pkgflow/stdlib/internal/tdstest"
)

var nines = strings.Repeat("9", 38)

// Each value is followed by a column that would show a slip of the stream.
func loadOne(t *testing.T, declared string, of ...types.Type) *loading {
	return startLoad(t, &tdstest.Table{Columns: tdstest.Columns("v "+declared, "next tinyint not null")}, dialect.Load{Types: of})
}

// A value is written `given` or `given→arrives`.
var limits = map[string][]string{
	"bit":               {"true→1", "false→0"},
	"tinyint":           {"0", "255"},
	"smallint":          {"-32768", "32767"},
	"int":               {"-2147483648", "2147483647"},
	"bigint":            {"-9223372036854775808", "9223372036854775807"},
	"real":              {"0.1", "-3.4028235e+38", "1e-45"},
	"float":             {"0.1", "-1.7976931348623157e+308", "5e-324"},
	"decimal(10,2)":     {"5→5.00", "-0.01", "0→0.00", "99999999.99", "-99999999.99"},
	"decimal(9,0)":      {nines[:9]},
	"decimal(19,0)":     {nines[:19]},
	"decimal(28,0)":     {nines[:28]},
	"decimal(38,0)":     {nines, "-" + nines},
	"decimal(38,38)":    {"0." + nines, "-0." + strings.Repeat("0", 37) + "1"},
	"smallmoney":        {"-214748.3648", "214748.3647", "5→5.0000"},
	"money":             {"-922337203685477.5808", "922337203685477.5807", "-0.0001"},
	"date":              {"0001-01-01", "9999-12-31", "2024-02-29"},
	"time":              {"00:00:00", "23:59:59.9999999"},
	"smalldatetime":     {"1900-01-01 00:00:00", "2079-06-06 23:59:00", "2024-03-31 00:30:00"},
	"datetime":          {"1753-01-01 00:00:00", "9999-12-31 23:59:59.997", "1899-12-31 12:00:00.003"},
	"datetime2":         {"0001-01-01 00:00:00", "9999-12-31 23:59:59.9999999"},
	"datetimeoffset":    {"0001-01-01 00:00:00-14:00", "9999-12-31 23:59:59.9999999+14:00", "2024-01-01 00:10:00+05:45"},
	"char(2)":           {`é€→"\xe9\x80"`},
	"varchar(3)":        {`→""`, `été→"\xe9t\xe9"`, `12→"12"`},
	"varchar(max)":      {`→""`, strings.Repeat("x", 70000) + `→"` + strings.Repeat("x", 70000) + `"`},
	"text":              {`→""`, `é→"\xe9"`},
	"nchar(2)":          {"12", "😀"},
	"nvarchar(4000)":    {"", strings.Repeat("語", 4000)},
	"nvarchar(max)":     {"", strings.Repeat("😀", 20000)},
	"ntext":             {"", "語"},
	"xml":               {"<a>é</a>"},
	"binary(2)":         {"0x00FF"},
	"varbinary(2)":      {"0x", "0xFF00"},
	"varbinary(max)":    {"0x", "0x" + strings.Repeat("AB", 70000)},
	"image":             {"0x", "0x01"},
	"uniqueidentifier":  {"00112233-4455-6677-8899-aabbccddeeff", "ffffffff-ffff-ffff-ffff-ffffffffffff"},
	"datetimeoffset(0)": {"2024-01-01 23:59:59-01:00"},
}

func TestValuesArriveAndComeBack(t *testing.T) {
	for declared, values := range limits {
		t.Run(declared, func(t *testing.T) {
			checkArrival(t, declared, append(values, "NULL"))
			checkArrival(t, declared+" not null", values)
		})
	}
	for scale := 1; scale < 7; scale++ {
		clock := "23:59:59." + nines[:scale]
		checkArrival(t, fmt.Sprintf("time(%d)", scale), []string{clock})
		checkArrival(t, fmt.Sprintf("datetime2(%d)", scale), []string{"9999-12-31 " + clock})
	}
}

func checkArrival(t *testing.T, declared string, values []string) {
	l := loadOne(t, declared)
	var rows, want []string
	for _, value := range values {
		given, arrives, _ := strings.Cut(value, "→")
		rows, want = append(rows, given+"|7"), append(want, cmp.Or(arrives, given)+"|7")
	}
	faults, err := l.send(t.Context(), t, rows...)
	must(t, cmp.Or(err, l.Finish(t.Context())))
	if got := l.arrived(); len(faults) > 0 || got != strings.Join(want, " ") {
		t.Fatalf("%s: %.200s arrived, with faults %v; want %.200s", declared, got, faults, strings.Join(want, " "))
	}
	back, err := l.session.Values(t.Context(), "select * from [t]", l.load.Types)
	must(t, err)
	for i, row := range rows {
		got, sent := back[i][0], parse(t, strings.TrimSuffix(row, "|7"), l.load.Types[0])
		if got.Null != sent.Null || !sent.Null && fmt.Sprint(got) != fmt.Sprint(sent) {
			t.Errorf("%s: %.80s came back as %.80v", declared, row, got)
		}
	}
}

// The driver would wrap, cut, round, clamp, garble or panic at each of these.
func TestMisfitsAreRefused(t *testing.T) {
	for declared, values := range map[string][]string{
		"tinyint":           {"overflow 300", "overflow -1"},
		"smallint":          {"overflow 32768", "overflow -32769"},
		"int":               {"overflow 2147483648", "overflow -2147483649"},
		"real":              {"overflow 3.5e38", "truncation 16777217", "truncation 1e-50"},
		"decimal(4,2)":      {"overflow 100", "overflow -100", "truncation 0.001"},
		"smallmoney":        {"overflow 214748.3648", "overflow -214748.3649"},
		"money":             {"overflow 922337203685477.5808", "overflow -922337203685477.5809", "truncation 0.00001"},
		"datetime":          {"overflow 1752-12-31 23:59:59", "truncation 2024-01-01 00:00:00.001", "truncation 9999-12-31 23:59:59.999"},
		"smalldatetime":     {"overflow 1899-12-31 23:59:00", "overflow 2079-06-07 00:00:00", "truncation 2024-01-01 00:00:01"},
		"time(0)":           {"truncation 00:00:00.5"},
		"datetime2(3)":      {"truncation 1900-01-01 00:00:00.0009"},
		"datetimeoffset(6)": {"truncation 2024-01-01 00:00:00.0000001+01:00"},
		"varchar(3)":        {"truncation abcd", "encoding ł", "truncation " + strings.Repeat("x", 70000)},
		"nvarchar(3)":       {"truncation abcd", "truncation 😀😀"},
		"varbinary(1)":      {"truncation 0x0102"},
		"binary(2)":         {"truncation 0x01"},
		"int not null":      {"null NULL"},
		"bit not null":      {"null NULL"},
		"datetime not null": {"null NULL"},
	} {
		var of []types.Type
		if strings.Contains(declared, "money") || strings.Contains(declared, "decimal") {
			of = append(of, types.DecimalOf(38, 6))
		}
		l := loadOne(t, declared, of...)
		for _, value := range values {
			code, given, _ := strings.Cut(value, " ")
			faults, err := l.send(t.Context(), t, given+"|7")
			must(t, cmp.Or(err, l.Finish(t.Context())))
			if len(faults) != 1 || faults[0].Code != code || faults[0].Column != "v" || l.arrived() != "" {
				t.Errorf("%s: %.40s gave the faults %v, and %q arrived", declared, value, faults, l.arrived())
			}
		}
	}
}

func TestUnfitColumnsFailBeforeAnyRow(t *testing.T) {
	for _, c := range []struct {
		declared string
		given    types.Kind
		want     string
	}{
		{"sql_variant", types.Int, "which a bulk copy cannot fill"},
		{"int", types.Float, "does not hold float values"},
		{"decimal(10,2)", types.Int, "does not hold int values"},
		{"nvarchar(5)", types.Int, "does not hold int values"},
		{"datetime2", types.DateTimeOffset, "does not hold datetimeoffset values"},
	} {
		s := connect(t, &tdstest.Server{Tables: []*tdstest.Table{{Name: "t", Columns: tdstest.Columns("v " + c.declared)}}}, "")
		_, err := s.NewLoader(t.Context(), dialect.Load{Table: "t", Columns: []dialect.Column{{Name: "v"}}, Types: []types.Type{types.Of(c.given)}})
		wantError(t, err, c.want)
	}
}

func TestOnlyASCIIGoesToAForeignCodePage(t *testing.T) {
	columns := tdstest.Columns("v varchar(9)")
	columns[0].CodePage = 1250
	l := startLoad(t, &tdstest.Table{Columns: columns}, dialect.Load{})
	faults, err := l.send(t.Context(), t, "Lodz", "Łódź")
	must(t, cmp.Or(err, l.Finish(t.Context())))
	if len(faults) != 1 || !strings.Contains(faults[0].Message, "not the database's 1252") || l.arrived() != `"Lodz"` {
		t.Errorf("faults %v, and %s arrived", faults, l.arrived())
	}
}

func TestEveryDateTimeThatIsTakenArrivesUnchanged(t *testing.T) {
	var values []string
	for ms := range int64(1000) {
		if ticks := ms * calendar.TicksPerMillisecond; fitsDateTime(ticks) {
			values = append(values, calendar.Time(ticks).Format("2006-01-02 15:04:05.999"))
		}
	}
	if checkArrival(t, "datetime", values); len(values) != 300 {
		t.Errorf("%d times in a second fit", len(values))
	}
}
