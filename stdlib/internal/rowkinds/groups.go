package rowkinds

import (
	"slices"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
	"pkgflow/stdlib/internal/keys"
)

const codeMemory = "memory"

// What a key takes beside its text, with the room that growing slices keep free.
const (
	bytesPerKey       = 32
	bytesPerKeyColumn = 32
)

// groups numbers the keys of rows in order of first appearance, within the memory budget.
// Without key columns, all rows are in group 0.
type groups struct {
	flow       plugin.Flow
	places     []int
	stateBytes int64 // what the caller keeps for each key
	table      *keys.Table
	probe      keys.Probe
	columns    []*vec.Vector
}

func newGroups(flow plugin.Flow, by spec.Keys, stateBytes int64) *groups {
	g := &groups{flow: flow, stateBytes: stateBytes, columns: make([]*vec.Vector, len(by))}
	input, keyTypes := flow.Inputs()[0], make([]types.Type, len(by))
	for k, key := range by {
		g.places = append(g.places, types.Index(input, key.Name))
		keyTypes[k] = input[g.places[k]].Type
	}
	g.table = keys.NewTable(keyTypes)
	return g
}

// find returns the group of each of the rows. A new group's number is the count of those before it.
func (g *groups) find(b *vec.Batch, rows []int32) ([]int32, error) {
	if len(g.places) == 0 {
		g.probe.Numbers = slices.Grow(g.probe.Numbers[:0], len(rows))[:len(rows)]
		return g.probe.Numbers, nil
	}
	for k, place := range g.places {
		g.columns[k] = b.Cols[place]
	}
	known := g.table.Len()
	g.table.Add(&g.probe, g.columns, rows)
	bytes := int64(g.table.Len()-known) * (bytesPerKey + bytesPerKeyColumn*int64(len(g.places)) + 2*g.stateBytes)
	for _, column := range g.table.Keys {
		if vec.StorageOf(column.Type.Kind) == vec.InStrs {
			for _, text := range column.Strs[known:] {
				bytes += 2 * int64(len(text))
			}
		}
	}
	return g.probe.Numbers, g.take(bytes)
}

func (g *groups) take(bytes int64) error {
	if bytes == 0 || g.flow.Memory().Take(bytes) {
		return nil
	}
	return plugin.Errorf(codeMemory, "what is kept for %d different keys does not fit in the run's memory; raise --memory, or load the rows in parts",
		max(g.table.Len(), 1))
}
