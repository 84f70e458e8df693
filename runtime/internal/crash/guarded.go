//go:build !unguarded

package crash

// Guarded is false only in the build that the benchmark compares with, to show what
// checkpoints cost. That build stores none.
const Guarded = true
