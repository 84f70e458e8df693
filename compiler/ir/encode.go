package ir

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Version numbers the stored form of the IR.
const Version = 1

// Encode returns the stored form of a package. The same package gives the same bytes.
func Encode(p *Package) ([]byte, error) { return json.Marshal(p) }

// Decode reads what Encode wrote, in this release or an earlier one.
func Decode(data []byte) (*Package, error) {
	var header struct{ Version int }
	if err := json.Unmarshal(data, &header); err != nil {
		return nil, fmt.Errorf("not a compiled package: %w", err)
	}
	if header.Version > Version {
		return nil, fmt.Errorf("the package was compiled to format %d and this release reads up to %d; upgrade pkgflow",
			header.Version, Version)
	}
	var p Package
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, fmt.Errorf("the compiled package is damaged: %w", err)
	}
	if p.Version < 1 || p.Root == nil {
		return nil, errors.New("not a compiled package: it has no version or no steps")
	}
	return &p, nil
}
