package cli

import (
	"fmt"
	"os"
	"runtime/debug"

	"pkgflow/compiler/spec"
)

// memoryFlag is a budget in bytes.
type memoryFlag int64

// UnmarshalText is how kong reads the flag.
func (m *memoryFlag) UnmarshalText(text []byte) error {
	size, err := spec.ParseSize(string(text))
	if err == nil && size == 0 {
		err = fmt.Errorf("a budget of %s holds nothing; give one like 256MB", text)
	}
	*m = memoryFlag(size)
	return err
}

// limitHeap keeps garbage from doubling what the budget holds.
func (m memoryFlag) limitHeap() {
	const besideRows = 128 << 20
	if os.Getenv("GOMEMLIMIT") == "" && m < 1<<62 {
		debug.SetMemoryLimit(int64(m) + besideRows)
	}
}
