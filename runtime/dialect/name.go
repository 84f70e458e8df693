package dialect

import "pkgflow/compiler/scan"

// SplitName cuts a name such as `sales.[Order Lines]` at its dots and takes the quotes off its
// parts, of which there may be up to most. A part without quotes is taken as it stands.
func SplitName(name string, most int) ([]string, error) { return scan.SplitName(name, most) }
