package dialect

import "context"

// Locker is a Session of a database in which several transactions can write at once.
type Locker interface {
	// TakeTurn waits until no other transaction has the turn at a quoted table, and keeps it until
	// this one ends. It does not keep readers out.
	TakeTurn(ctx context.Context, table string) error
}
