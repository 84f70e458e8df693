package sqltext

import "pkgflow/compiler/spec"

// Result is the last result of an SQL text.
type Result struct{ unknown spec.Origins }

// Trace tells a tracer what the SQL of a property reads and writes. by is what decides whether it runs.
func Trace(t spec.Tracer, connection spec.Connection, property string, by spec.Origins) *Result {
	text, syntax, exact := t.SQL(connection, property)
	touched := Tables(text, syntax)
	gap := spec.Gap{Reason: "the SQL is not followed", Changes: true}
	if touched.More || !exact {
		gap.Any = connection
	}
	for _, name := range touched.Read {
		gap.Reads = append(gap.Reads, t.TableNamed(connection, name, false))
	}
	for _, name := range touched.Written {
		gap.Writes = append(gap.Writes, t.TableNamed(connection, name, false))
	}
	return &Result{t.Unknown(spec.Site{Property: property}, gap, by)}
}

func (r *Result) Column(string) spec.Origins { return r.unknown }
func (r *Result) Nth(int) spec.Origins       { return r.unknown }
func (r *Result) Rest([]string) spec.Origins { return r.unknown }
func (r *Result) Output() spec.Origins       { return r.unknown }
func (r *Result) Rows() spec.Origins         { return nil }
func (r *Result) Fill(d spec.Dataset)        { d.Write(spec.Site{}, "*", r.unknown) }
