package dialect

import "context"

// Evicter is a Session that can end the sessions of a worker which is believed dead, and so free their locks.
type Evicter interface {
	// Label marks this session until it closes. No two sessions are given the same label, which is never negative.
	Label(ctx context.Context, label int64) error
	// Evict ends any other session that has a label.
	Evict(ctx context.Context, label int64) error
}
