package plugin

import (
	"time"

	"pkgflow/compiler/types"
	"pkgflow/runtime/vec"
)

// Call is one place where a function is called.
type Call struct {
	Args   []CallArg
	Result types.Type
	// Now is the same for all of a step, and for its replay.
	Now time.Time
}

// CallArg is what is known of an argument before any row is.
type CallArg struct {
	Type types.Type
	// Constant is the value, if every row has the same. It may be null.
	Constant *types.Value
	// Connection is set if the argument names one.
	Connection Connection
}

// Binder prepares a function for one call and one worker, so its Kernel may keep scratch
// space. An error fails the rows that reach the call.
type Binder func(Call) (Kernel, error)

// Kernel computes out at rows, or adds a fault. out is fresh from Reset, and may share
// strings with args. Unless the function SeesNulls, no argument is null at rows.
type Kernel func(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults)
