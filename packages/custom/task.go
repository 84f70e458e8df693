package custom

import (
	"fmt"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
)

type receipt struct {
	Path  spec.Path `doc:"The file to write."`
	Count int64     `min:"0" doc:"How many cards were loaded."`
}

var receiptTask = plugin.NewTask(spec.Def[receipt]{
	About: spec.About{Name: "receipt", Doc: "Writes how many cards were loaded."},
}, func(c plugin.TaskContext, p *receipt) error {
	file, err := c.CreateFile(plugin.FileOptions{Path: p.Path}) // appears only if the task succeeds
	if err == nil {
		_, err = fmt.Fprintf(file, "cards loaded: %d\n", p.Count)
	}
	return err
})
