package keys

// Scatter returns which of n parts the key of the last search's row number k belongs to.
// Each depth scatters anew, so a part that is too large can be cut again.
func (p *Probe) Scatter(k, depth, n int) int {
	return int(mix(mix(p.hashes[k], uint64(depth)), 0) % uint64(n))
}
