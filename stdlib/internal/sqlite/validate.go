package sqlite

import (
	"fmt"
	"os"

	"pkgflow/runtime/plugin"
)

// Validate tells a file that the run will make from one that it cannot. The runtime opens one that is there.
func (p *properties) Validate(v plugin.Validation) error {
	if info, err := os.Stat(string(p.Path)); err == nil && !info.IsDir() {
		return nil
	}
	if err := v.CanCreate(p.Path); err != nil {
		return err
	}
	return plugin.Lacks(plugin.Need{File: p.Path}, fmt.Errorf("%s is not there, so it would start as an empty database", v.Show(p.Path)))
}
