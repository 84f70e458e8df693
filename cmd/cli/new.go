package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"

	"pkgflow/cmd/internal/wizard"
	"pkgflow/runtime/plugin"
)

// newCommand has the fields of a wizard.Request.
type newCommand struct {
	From       string   `required:"" placeholder:"FILE|URL" help:"What to read: a data file, an SQLite file or a database's URL."`
	To         string   `required:"" placeholder:"FILE|URL" help:"What to write, likewise. A file's ending gives its format."`
	FromTable  string   `placeholder:"NAME" help:"The table to read, if --from is a database."`
	ToTable    string   `placeholder:"NAME" help:"The table to write; by default named after what is read."`
	Delimiter  string   `placeholder:"TEXT" help:"The delimiter of a text file, where it cannot be told."`
	Encoding   string   `placeholder:"NAME" help:"The encoding of a text file that is not UTF-8 and has no byte-order mark."`
	Sheet      string   `placeholder:"NAME" help:"The sheet of a workbook; by default the first."`
	Records    string   `placeholder:"PATH" help:"The array of a JSON file that has several."`
	Element    string   `placeholder:"PATH" help:"The element of an XML file that is a row."`
	NullValues []string `name:"null" sep:"none" placeholder:"TEXT" help:"A text that means null. May be repeated."`
}

func (c *newCommand) execute(registry *plugin.Registry) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills
	text, err := wizard.Write(ctx, registry, wizard.Request(*c))
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	if err == nil {
		return pkgcClean
	}
	if _, misused := errors.AsType[wizard.UsageError](err); misused {
		return complainOf(err, pkgcUsage)
	}
	return complainOf(err, pkgcMistakes)
}
