//go:build unrecorded

package recorder

// Built is false only in the benchmark's build that shows what recording costs.
const Built = false
