package delimited

import (
	"strings"

	"pkgflow/runtime/plugin"
)

var otherFormats = []struct{ signature, name, remedy string }{
	{"PK\x03\x04", "an Excel workbook (.xlsx) or a zip archive", "save it as CSV, or unpack it"},
	{"\xd0\xcf\x11\xe0", "an Excel workbook (.xls)", "save it as CSV"},
	{"\x1f\x8b", "compressed twice", "unpack it once"},
	{"PAR1\x15", "a Parquet file", "export it as CSV"},
	{"%PDF-", "a PDF document", "ask for the data as CSV"},
}

// refuseOtherFormats fails if a file's start shows that it is not delimited text.
func refuseOtherFormats(start, shown string) error {
	for _, format := range otherFormats {
		if strings.HasPrefix(start, format.signature) {
			return plugin.Errorf(codeFile, "%s: this is %s, not delimited text; %s", shown, format.name, format.remedy)
		}
	}
	return nil
}
