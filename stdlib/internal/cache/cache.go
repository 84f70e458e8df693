// Package cache keeps rows for other dataflows and packages: the connection, the destination and
// the source `cache`. A cache is a file that appears whole, so it outlives a crash and every
// reader sees one filling.
package cache

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

const (
	codeCache = "cache"
	version   = 1
	// The last block of a file. No block of rows is as short.
	endMark = "end"
)

// header is the first block of a file.
type header struct {
	Version int            `json:"cache_version"`
	Columns []types.Column `json:"columns"`
}

type connection struct {
	Name *string    `doc:"Names a cache that lasts for the run. Every package of the run that gives this name shares it."`
	Path *spec.Path `doc:"A file that holds the cache, and lasts from run to run."`
}

const (
	nameOrPath       = "a cache takes either a name or a path"
	nameOrPathRemedy = "give a name for one that lasts for the run, or a path for one that stays"
)

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	def := spec.Def[connection]{
		About: spec.About{Name: "cache", Doc: "Rows that one dataflow keeps for others.", Provides: []string{"cache"}},
		Check: func(_ *connection, c spec.Checker) {
			if c.Given("name") == c.Given("path") {
				c.Errorf("", nameOrPathRemedy, nameOrPath)
			}
		},
	}
	return []plugin.Extension{
		plugin.NewConnection(def, func(_ plugin.Context, c *connection) (plugin.Connection, error) {
			if (c.Name == nil) == (c.Path == nil) {
				return nil, plugin.Errorf(codeCache, nameOrPath+"; "+nameOrPathRemedy)
			}
			return c, nil
		}),
		plugin.NewDestination(destinationDef, openDestination),
		plugin.NewSource(sourceDef, openSource),
	}
}

func (*connection) Close() error { return nil }
func (*connection) Inert()       {}

func connectionOf(c plugin.Context, ref spec.Connection) (*connection, error) {
	opened, err := c.Connection(ref)
	found, ok := opened.(*connection)
	if err == nil && !ok {
		err = plugin.Errorf(codeCache, "the connection %s is not a cache", ref.Name)
	}
	return found, err
}

func (c *connection) file(flow plugin.Flow) spec.Path {
	if c.Path != nil {
		return *c.Path
	}
	return spec.Path(filepath.Join(flow.RunFolder(), fmt.Sprintf("%.16x.cache", sha256.Sum256([]byte(*c.Name)))))
}

func (c *connection) need() plugin.Need {
	if c.Path != nil {
		return plugin.Need{File: *c.Path}
	}
	return plugin.Need{Database: "cache " + *c.Name}
}

func (c *connection) title(ctx plugin.Context) string {
	if c.Path != nil {
		return "the cache " + ctx.Show(*c.Path)
	}
	return fmt.Sprintf("the cache %q", *c.Name)
}
