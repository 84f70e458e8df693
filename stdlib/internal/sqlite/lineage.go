package sqlite

import "pkgflow/compiler/spec"

func (p *properties) Address() spec.Address { return spec.Address{File: p.Path, Schema: "main"} }
