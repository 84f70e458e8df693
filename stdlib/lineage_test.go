package stdlib_test

import (
	"slices"
	"testing"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

func TestEveryKindHasALineageRule(t *testing.T) {
	registry, err := plugin.NewRegistry(stdlib.Extensions()...)
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range registry.Catalog().Kinds() {
		switch kind.Class {
		case ir.ClassLog:
		case ir.ClassConnection:
			if kind.Address == nil && (slices.Contains(kind.Provides, spec.ProvidesDatabase) || slices.Contains(kind.Provides, "cache")) {
				t.Errorf("the connection %s has no method Address", kind.Name)
			}
		default:
			if kind.Lineage == nil {
				t.Errorf("the %s %s has no method Lineage", kind.Class, kind.Name)
			}
		}
	}
}
