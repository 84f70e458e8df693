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
	c.kinds = append(c.kinds, kind)
	return nil
}

// AddFunction adds a function whose name is new.
func (c *Catalog) AddFunction(f *Function) error {
	if c.Function(f.Name, f.Aggregate) != nil {
		return fmt.Errorf("the function %q is registered twice", f.Name)
	}
	c.functions = append(c.functions, f)
	return nil
}

// Kind returns a kind, or nil.
func (c *Catalog) Kind(class ir.Class, name string) *Kind {
	for _, kind := range c.kinds {
		if kind.Class == class && kind.Name == name {
			return kind
		}
	}
	return nil
}

// Function returns an ordinary or an aggregate function, or nil.
func (c *Catalog) Function(name string, aggregate bool) *Function {
	for _, f := range c.functions {
		if f.Name == name && f.Aggregate == aggregate {
			return f
		}
	}
	return nil
}

// Kinds returns every kind, in the order of registration.
func (c *Catalog) Kinds() []*Kind { return slices.Clone(c.kinds) }

// Functions returns every function, in the order of registration.
func (c *Catalog) Functions() []*Function { return slices.Clone(c.functions) }
