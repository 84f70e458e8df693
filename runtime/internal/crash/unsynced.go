//go:build unsynced

package crash

// Synced is explained in synced.go.
const Synced = false
