package spec

import "pkgflow/compiler/ir"

// Holding says what a component keeps while it runs. A kind that has none keeps only the rows on their way.
type Holding struct {
	// What completes "holds …", as "its reference" does.
	What string
	// With names a property that must be written for this to apply. With Is, it must have that value, or default to it.
	With, Is string
	// Blocks is set if, where this applies, the component gives nothing until it has read all its input.
	Blocks bool
	// Waits is set if the first input is not read until What has been.
	Waits bool
	Past  Overflow
}

// Overflow is what a component does past the run's memory budget. It completes "past --memory, it …".
type Overflow string

// The overflows.
const (
	Spills  Overflow = "spills to disk"
	Fails   Overflow = "fails"
	Forgets Overflow = "empties its cache"
)

// Holdings returns those that apply to one use of the kind.
func (k *Kind) Holdings(instance *ir.Instance) (applying []Holding) {
	for _, h := range k.Holds {
		given := ir.Find(instance.Properties, h.With)
		applies := h.With == "" || given != nil
		if p := Find(k.Properties, h.With); h.Is != "" && p != nil {
			applies = given == nil && p.Default == h.Is || given != nil && given.Value != nil && given.Value.Value.Str == h.Is
		}
		if applies {
			applying = append(applying, h)
		}
	}
	return applying
}
