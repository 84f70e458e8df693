package excel

import (
	"fmt"
	"strings"

	"pkgflow/compiler/types"
)

// The styles of a written workbook. A decimal has styleWhole plus its scale.
const (
	styleGeneral = iota
	styleHeader
	styleText
	styleDate
	styleTime
	styleDateTime
	styleWhole
)

const mostShownDecimals = 30

func styleOf(t types.Type) int {
	switch t.Kind {
	case types.Bool, types.Float:
		return styleGeneral
	case types.Int, types.Decimal:
		return styleWhole + min(t.Scale, mostShownDecimals)
	case types.Date:
		return styleDate
	case types.Time:
		return styleTime
	case types.DateTime:
		return styleDateTime
	}
	return styleText
}

const (
	openXML       = "http://schemas.openxmlformats.org/"
	mainSpace     = ` xmlns="` + openXML + `spreadsheetml/2006/main"`
	relationKinds = openXML + "officeDocument/2006/relationships"
	relationsRoot = `<Relationships xmlns="` + openXML + `package/2006/relationships">`
	contentKinds  = "application/vnd.openxmlformats-officedocument.spreadsheetml."
	sheetPart     = "xl/worksheets/sheet1.xml"
	sheetClosing  = `</sheetData></worksheet>`
)

// skeleton returns the name and the content of each part. The last is the sheet, up to its rows.
func skeleton(sheet string, columns []types.Column) [][2]string {
	return [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + openXML + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + contentKinds + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + contentKinds + `styles+xml"/>` +
			`<Override PartName="/` + sheetPart + `" ContentType="` + contentKinds + `worksheet+xml"/></Types>`},
		{"_rels/.rels", relationsRoot +
			`<Relationship Id="rId1" Type="` + relationKinds + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook` + mainSpace + ` xmlns:r="` + relationKinds + `"><sheets><sheet name="` +
			string(appendText(nil, sheet)) + `" sheetId="1" r:id="rId1"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relationsRoot +
			`<Relationship Id="rId1" Type="` + relationKinds + `/worksheet" Target="worksheets/sheet1.xml"/>` +
			`<Relationship Id="rId2" Type="` + relationKinds + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/styles.xml", styles()},
		{sheetPart, sheetOpening(columns)},
	}
}

func styles() string {
	codes := []string{styleGeneral: "General", styleHeader: "@", styleText: "@", styleDate: `yyyy\-mm\-dd`,
		styleTime: "hh:mm:ss", styleDateTime: `yyyy\-mm\-dd\ hh:mm:ss`, styleWhole: "0"}
	for scale := range mostShownDecimals {
		codes = append(codes, "0.0"+strings.Repeat("0", scale))
	}
	const firstCustom = 164
	builtIn := map[string]int{"General": 0, "0": 1, "@": 49}
	var formats, cells string
	count := 0
	for style, code := range codes {
		id, ok := builtIn[code]
		if !ok {
			id, count = firstCustom+count, count+1
			formats += fmt.Sprintf(`<numFmt numFmtId="%d" formatCode="%s"/>`, id, code)
		}
		font := 0
		if style == styleHeader {
			font = 1
		}
		cells += fmt.Sprintf(`<xf numFmtId="%d" fontId="%d" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`, id, font)
	}
	const face = `<sz val="11"/><name val="Calibri"/></font>`
	return fmt.Sprintf(`<styleSheet`+mainSpace+`><numFmts count="%d">%s</numFmts>`+
		`<fonts count="2"><font>`+face+`<font><b/>`+face+`</fonts>`+
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>`+
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>`+
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>`+
		`<cellXfs count="%d">%s</cellXfs>`+
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`, count, formats, len(codes), cells)
}

// sheetOpening makes the columns wide enough for a datetime, which would otherwise show as ####.
func sheetOpening(columns []types.Column) string {
	return fmt.Sprintf(`<worksheet`+mainSpace+`><cols><col min="1" max="%d" width="20" customWidth="1"/></cols><sheetData>`, max(len(columns), 1))
}
