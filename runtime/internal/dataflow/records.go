package dataflow

// NeedsRecords is plugin.Flow's.
func (c *component) NeedsRecords() bool { return c.node.errorsReadBelow(map[*node]bool{}) }

func (n *node) errorsReadBelow(seen map[*node]bool) bool {
	for _, edges := range n.outputs {
		for _, e := range edges {
			below := e.to
			if seen[below] {
				continue
			}
			seen[below] = true
			if below.errors >= 0 && len(below.outputs[below.errors]) > 0 || below.errorsReadBelow(seen) {
				return true
			}
		}
	}
	return false
}
