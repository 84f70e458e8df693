package spec

import (
	"fmt"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// Catalog is the kinds and functions that packages may use. Its zero value is empty.
type Catalog struct {
	// TryConversion, if set, returns the error that converting a literal would give in a run.
	TryConversion func(v types.Value, from, to types.Type) error

	kinds     []*Kind
	functions []*Function

	kindNamed        map[kindKey]*Kind
	functionNamed    map[functionKey]*Function
	columnProperties []Property
}

type kindKey struct {
	class ir.Class
	name  string
}

type functionKey struct {
	name      string
	aggregate bool
}

// AddKind adds a kind whose name is new in its class.
func (c *Catalog) AddKind(kind *Kind) error {
	if c.Kind(kind.Class, kind.Name) != nil {
		return fmt.Errorf("the %s kind %q is registered twice", kind.Class, kind.Name)
	}
	for _, borrowed := range kind.Borrows {
		lender := c.Kind(borrowed.Class, borrowed.Kind)
		if lender == nil {
			return fmt.Errorf("the %s kind %q needs the %s kind %q to be registered before it", kind.Class, kind.Name, borrowed.Class, borrowed.Kind)
		}
		for _, p := range lender.Properties {
			if p.Form < FormDeclared && Find(kind.Properties, p.Name) == nil && !slices.Contains(borrowed.Without, p.Name) {
				kind.Properties = append(slices.Clip(kind.Properties), p)
			}
		}
	}
	for i := range kind.Properties {
		for _, column := range kind.Properties[i].ColumnProperties {
			if Find(c.columnProperties, column.Name) == nil {
				c.columnProperties = append(c.columnProperties, column)
			}
		}
	}
	if c.kindNamed == nil {
		c.kindNamed = map[kindKey]*Kind{}
	}
	c.kinds, c.kindNamed[kindKey{kind.Class, kind.Name}] = append(c.kinds, kind), kind
	return nil
}

// AddFunction adds a function whose name is new.
func (c *Catalog) AddFunction(f *Function) error {
	if c.Function(f.Name, f.Aggregate) != nil {
		return fmt.Errorf("the function %q is registered twice", f.Name)
	}
	if c.functionNamed == nil {
		c.functionNamed = map[functionKey]*Function{}
	}
	c.functions, c.functionNamed[functionKey{f.Name, f.Aggregate}] = append(c.functions, f), f
	return nil
}

// Kind returns a kind, or nil.
func (c *Catalog) Kind(class ir.Class, name string) *Kind {
	return c.kindNamed[kindKey{class, name}]
}

// Function returns an ordinary or an aggregate function, or nil.
func (c *Catalog) Function(name string, aggregate bool) *Function {
	return c.functionNamed[functionKey{name, aggregate}]
}

// Kinds returns every kind, in the order of registration.
func (c *Catalog) Kinds() []*Kind { return slices.Clone(c.kinds) }

// Functions returns every function, in the order of registration.
func (c *Catalog) Functions() []*Function { return slices.Clone(c.functions) }

// ColumnProperties returns what some kind takes for a declared column. The caller must not change them.
func (c *Catalog) ColumnProperties() []Property { return slices.Clip(c.columnProperties) }
