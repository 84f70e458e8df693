package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

const editedDataflow = `dataflow load_%[1]d {
  source sales: csv {
    path = "sales-%[1]d.csv"
    column id: int
    column qty: int
    column price: decimal(9,2)
    column note: string?
  }
  transform priced: derive {
    column amount = round(qty * price, 2)
    column label = upper(trim(note ?? "")) + string(id)
  }
  transform large: filter { where = amount > 100 }
  destination facts: table {
    connection = warehouse
    table = "fact_%[1]d"
    mode = "upsert"
    key = [id]
  }
}
`

// reportLanguageServer times an edit in the middle of a package of 2,000 lines until its
// diagnostics arrive, and then a completion there.
func reportLanguageServer(b *bench, name string) error {
	text := "package edited\nconnection warehouse: sqlite { path = \"warehouse.db\" }\n"
	for i := range 100 {
		text += fmt.Sprintf(editedDataflow, i)
	}
	quoted, err := json.Marshal(text)
	if err != nil {
		return err
	}
	server := exec.Command(b.Pkgc, "lsp")
	server.Dir = b.Data
	in, inErr := server.StdinPipe()
	out, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr, server.Start()); err != nil {
		return err
	}
	e := editor{in: in, out: bufio.NewReader(out)}
	const document, place = `"textDocument": {"uri": "untitled:edited.pkg", "version": %d`, `{"line": 1011, "character": 26}`
	e.exchange(`"id": 1, "method": "initialize", "params": {}`, "capabilities")
	e.exchange(fmt.Sprintf(`"method": "textDocument/didOpen", "params": {`+document+`, "text": %s}}`, 0, quoted), `"diagnostics":[]`)
	var edits, completions []float64
	for i := range 10 * b.Runs {
		edits = append(edits, e.exchange(fmt.Sprintf(`"method": "textDocument/didChange", "params": {`+document+
			`}, "contentChanges": [{"range": {"start": %[2]s, "end": %[2]s}, "text": " "}]}`, i+1, place), `"diagnostics":[]`))
		completions = append(completions, e.exchange(fmt.Sprintf(`"id": 2, "method": "textDocument/completion", "params": {`+document+
			`}, "position": %s}`, i+1, place), `"label":"price"`))
	}
	e.exchange(`"id": 3, "method": "shutdown"`, `"result":null`)
	if err := errors.Join(e.err, in.Close(), server.Wait()); err != nil {
		return err
	}
	fmt.Printf("%s lines=%d edit_milliseconds=%.1f slowest_edit_milliseconds=%.1f completion_milliseconds=%.1f\n",
		name, strings.Count(text, "\n"), median(edits), slices.Max(edits), median(completions))
	return nil
}

type editor struct {
	in  io.Writer
	out *bufio.Reader
	err error // the first
}

// exchange sends the fields of a message, and returns the milliseconds until an answer, which must hold a text.
func (e *editor) exchange(fields, wanted string) float64 {
	if e.err != nil {
		return 0
	}
	start, message := time.Now(), `{"jsonrpc": "2.0", `+fields+"}"
	_, writeErr := fmt.Fprintf(e.in, "Content-Length: %d\r\n\r\n%s", len(message), message)
	header, headerErr := textproto.NewReader(e.out).ReadMIMEHeader()
	size, sizeErr := strconv.Atoi(header.Get("Content-Length"))
	answer := make([]byte, size)
	_, readErr := io.ReadFull(e.out, answer)
	if e.err = errors.Join(writeErr, headerErr, sizeErr, readErr); e.err == nil && !bytes.Contains(answer, []byte(wanted)) {
		e.err = fmt.Errorf("the answer lacks %s: %.500s", wanted, answer)
	}
	return 1000 * time.Since(start).Seconds()
}
