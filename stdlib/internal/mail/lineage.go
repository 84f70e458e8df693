package mail

import "pkgflow/compiler/spec"

func (*letter) Lineage(spec.Tracer) {}
