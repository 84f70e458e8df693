package cache

import "pkgflow/compiler/spec"

func (p *connection) Address() spec.Address {
	switch {
	case p.Path != nil:
		return spec.Address{File: *p.Path}
	case p.Name != nil:
		return spec.Address{Server: *p.Name}
	}
	return spec.Address{}
}

func (p *sourceProperties) Lineage(t spec.Tracer) {
	store := t.Store(p.Connection)
	t.Choose(store.Rows())
	for _, column := range p.Columns {
		t.Give("", column.Name, store.Column(column.Name))
	}
}

func (p *destinationProperties) Lineage(t spec.Tracer) {
	store := t.Store(p.Connection)
	store.WriteInput()
	store.Add()
}
