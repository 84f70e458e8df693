//go:build !unrecorded

package tally

// Recorded is false only in the benchmark's build that shows what recording costs.
const Recorded = true
