//go:build !unsynced

package crash

// Synced is false only in the build that the benchmark compares with, to show what it costs
// to wait until a file is on the disk.
const Synced = true
