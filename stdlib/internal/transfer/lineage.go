package transfer

import "pkgflow/compiler/spec"

// A trace ends at the copy on this machine: nothing says what a server does with its files.
func (*remote) Lineage(spec.Tracer) {}
