//go:build unguarded

package crash

// Guarded is explained in guarded.go.
const Guarded = false
