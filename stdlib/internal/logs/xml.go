package logs

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"os"
	"strings"

	"pkgflow/runtime/event"
)

const (
	xmlOpen  = "<pkgflow-log>"
	xmlClose = "</pkgflow-log>"
)

// appendXML writes the entries over the closing tag, and a new one after them, in one call.
func appendXML(file *os.File, size int64, events []event.Event) error {
	at, lead := int64(0), xml.Header+xmlOpen+"\n"
	if size > 0 {
		var err error
		if at, err = endOfEntries(file, size); err != nil {
			return err
		}
		lead = ""
	}
	text := bytes.NewBufferString(lead)
	for _, e := range events {
		writeEntry(text, e)
	}
	text.WriteString(xmlClose + "\n")
	_, err := file.WriteAt(text.Bytes(), at)
	if end := at + int64(text.Len()); err == nil && end < size {
		return file.Truncate(end)
	}
	// On a full disk, the old closing tag still fits where it was.
	if err != nil && file.Truncate(at) == nil && at > 0 {
		_, _ = file.WriteAt([]byte(xmlClose+"\n"), at)
	}
	return err
}

// endOfEntries finds the closing tag or, after a torn write, the end of the last whole entry.
// Each entry is one line.
func endOfEntries(file *os.File, size int64) (int64, error) {
	const window = 4096
	head, err := readAt(file, 0, min(size, window))
	if err != nil {
		return 0, err
	}
	for end := size; end > 0 && bytes.Contains(head, []byte(xmlOpen)); end -= window {
		start := max(end-window, 0)
		part, err := readAt(file, start, end)
		if err != nil {
			return 0, err
		}
		if i := bytes.LastIndex(part, []byte(xmlClose)); i >= 0 {
			return start + int64(i), nil
		}
		if i := bytes.LastIndexByte(part, '\n'); i >= 0 {
			return start + int64(i) + 1, nil
		}
	}
	return 0, fmt.Errorf("%s holds something other than an XML log; name another file", file.Name())
}

func writeEntry(text *bytes.Buffer, e event.Event) {
	text.WriteString("<entry")
	for _, f := range fieldsOf(e) {
		fmt.Fprintf(text, ` %s="%s"`, f.name, escapeXML(f.value))
	}
	text.WriteString(">")
	for _, count := range rowsOf(e) {
		fmt.Fprintf(text, `<rows name="%s">%d</rows>`, escapeXML(count.Name), count.Value)
	}
	if e.Message != "" {
		fmt.Fprintf(text, "<message>%s</message>", escapeXML(e.Message))
	}
	text.WriteString("</entry>\n")
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(spellControls(text))) // into memory
	return escaped.String()
}
