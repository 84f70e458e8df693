package check

import "slices"

func (b *body) KeepsReadersOut(property string) { b.alone = property }

func (b *body) RecordsLoad(property string) { b.records = property }

// checkOwnReaders warns of a destination that would wait for a source of its own dataflow.
// A reference does not count, since it is read before anything is written.
func (c *checker) checkOwnReaders(destination *component, s *step) {
	b := destination.body
	if b.alone == "" {
		return
	}
	f := flow{c: c, step: s}
	for _, source := range s.flow {
		streams := slices.ContainsFunc(s.flow, func(other *component) bool {
			return len(other.Inputs) > 0 && other.Inputs[0].Component == source.Name
		})
		if !streams || len(source.outputs) == 0 || source.outputs[0].Search == nil {
			continue
		}
		if table := f.changedBy(destination, source.outputs[0].Search); table != "" {
			b.Warnf(b.alone, "take it out, or load another table", "%s needs the table %s to itself, so the load may wait for %q, which reads it, and fail", b.alone, table, source.Name)
		}
	}
}

// checkRecordedLoad warns of a record that is committed apart from all the rows that it is about.
func checkRecordedLoad(destination *component, flow []*component) {
	b := destination.body
	own, ok := destination.writes()
	if b.records == "" || !ok {
		return
	}
	var apart *component
	for _, other := range flow {
		if other.body == nil || other.body.kind == nil || other.body.records != "" {
			continue
		}
		if connection, ok := other.writes(); ok && connection == own {
			return
		} else if ok {
			apart = other
		}
	}
	if apart != nil {
		b.Warnf(b.records, "give it the connection that takes the rows", "%q is on another connection than %q, so a failure between their commits could lose or repeat rows", destination.Name, apart.Name)
	}
}
