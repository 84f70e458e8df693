package cmd_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// `workbook FILE ROWS [1904|bomb|deep]` writes an .xlsx file whose sheet Data, after a hidden
// one, has the XML in the file ROWS. Style 1 is a date, 2 a datetime and 3 money. The shared
// texts are id, Amount and "rich text".
var _ = command("workbook", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: workbook FILE ROWS [1904|bomb|deep]")
	}
	rows, system := ts.ReadFile(args[1]), "0"
	switch strings.Join(args[2:], "") {
	case "1904":
		system = "1"
	case "bomb":
		rows += strings.Repeat(" ", 33<<20)
	case "deep":
		rows += strings.Repeat("<row>", 100)
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range map[string]string{
		"_rels/.rels": `<Relationships><Relationship Id="a" Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook><workbookPr date1904="` + system + `"/><sheets><sheet name="Old" state="hidden" r:id="x"/>` +
			`<sheet name="Data" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/data.xml"/>` +
			`<Relationship Id="b" Type="x/styles" Target="styles.xml"/><Relationship Id="c" Type="x/sharedStrings" Target="texts.xml"/></Relationships>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="d/m/yy h:mm"/><numFmt numFmtId="165" formatCode="[Red]0.00 &quot;USD&quot;"/></numFmts>` +
			`<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>`,
		"xl/texts.xml": `<sst><si><t>id</t></si><si><t>Amount</t></si><si><r><t>rich </t></r><r><t>text</t></r><rPh><t>guide</t></rPh></si></sst>`,
		"xl/data.xml":  `<worksheet><dimension ref="A1"/><sheetData>` + rows + `</sheetData></worksheet>`,
	} {
		w, err := archive.Create(name)
		ts.Check(err)
		_, err = io.WriteString(w, content)
		ts.Check(err)
	}
	ts.Check(errors.Join(archive.Close(), os.WriteFile(ts.MkAbs(args[0]), packed.Bytes(), 0o666)))
})

// `everytype FILE all|excel` writes a CSV file with a column of each type, and seeded random
// values: any, or those that Excel can hold.
var _ = command("everytype", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: everytype FILE all|excel")
	}
	seed, _ := strconv.ParseUint(os.Getenv("PKG_TEST_SEED"), 10, 64) // 0 if it is not set
	r := rand.New(rand.NewPCG(seed, 1))
	firstYear, step, mostDigits := 1, 100, 38
	if args[1] == "excel" {
		firstYear, step, mostDigits = 1900, 1e6, 15
	}
	number := func(digits, scale int) string {
		text := []string{"", "-"}[r.IntN(2)] + strconv.Itoa(1+r.IntN(9))
		for i := min(digits, mostDigits) - 1; i > 0; i-- {
			if i == scale {
				text += "."
			}
			text += strconv.Itoa(r.IntN(10))
		}
		return text
	}
	pieces := []string{"a", " ", "=1+1", "007", "<&>", "\"", "\r\n", "\t", "\x01", "_x0041", "_", "é", "😀"}
	records := [][]string{strings.Fields("n b i f small mid wide s raw d t dt dto u")}
	for n := range 200 {
		year := []int{firstYear, 9999, firstYear + r.IntN(9999-firstYear)}[r.IntN(3)]
		at := time.Date(year, 1, 2+r.IntN(362), 0, 0, r.IntN(86400), r.IntN(1e9/step)*step, time.FixedZone("", (r.IntN(1681)-840)*60))
		text := ""
		for range 1 + r.IntN(6) {
			text += pieces[r.IntN(len(pieces))]
		}
		const day, clock = "2006-01-02", "15:04:05.0000000"
		record := []string{strconv.Itoa(n), strconv.FormatBool(r.IntN(2) == 0), number(18, 0), fmt.Sprint(r.NormFloat64() * 1e6),
			number(9, 2), number(18, 4), number(38, 10), text, fmt.Sprintf("%016x", r.Uint64()), at.Format(day), at.Format(clock),
			at.Format(day + " " + clock), at.Format(day + " " + clock + "-07:00"), fmt.Sprintf("%08x-0000-4000-8000-%012x", r.Uint32(), r.Uint64()>>16)}
		record[1+r.IntN(len(record)-1)] = ""
		records = append(records, record)
	}
	var out bytes.Buffer
	ts.Check(errors.Join(csv.NewWriter(&out).WriteAll(records), os.WriteFile(ts.MkAbs(args[0]), out.Bytes(), 0o666)))
})
