package state

import (
	"context"
	"errors"
	"fmt"

	"pkgflow/compiler/bundle"
)

// ErrNotFound is in the error for something that the catalog does not have.
var ErrNotFound = errors.New("the catalog has no")

// Source returns the stored version with a hash.
func (s *Store) Source(ctx context.Context, hash string) (*bundle.Bundle, error) {
	stored, err := Select(ctx, s, One[[]byte], "SELECT bundle FROM version_bundle WHERE hash = ?1", hash)
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, fmt.Errorf("%w version %s", ErrNotFound, hash)
	}
	b, err := bundle.Decode(stored[0])
	if err != nil {
		return nil, fmt.Errorf("cannot read the stored version %s: %w", hash, err)
	}
	return b, nil
}
