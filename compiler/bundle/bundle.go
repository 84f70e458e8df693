// Package bundle is the stored form of a built package: the IR of a package and of its
// children, with their source files. The same sources give the same bytes, so Hash names a version.
package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pkgflow/compiler/ir"
)

// formatVersion numbers the stored form. Every version starts with Magic and this number, in four bytes.
const formatVersion = 1

// Magic starts a bundle. Its zero byte keeps tools from taking the file for text.
const Magic = "pkgflow build\x00"

// MaxSize is the size in bytes of the largest bundle.
const MaxSize = 1 << 30

// header stands before the body, which is JSON. Its numbers are big-endian.
type header struct {
	Magic   [len(Magic)]byte
	Version uint32
	Size    uint64
	Sum     [sha256.Size]byte
}

// Bundle is a built package. A name is a path with forward slashes, from the folder of the
// main package unless it was written as an absolute one.
type Bundle struct {
	Main     string                 `json:"main"`
	Packages map[string]*ir.Package `json:"packages"`
	// Files holds the texts of the packages, their libraries and their SQL files.
	Files map[string][]byte `json:"files"`
}

type body struct {
	Bundle
	// Shared holds the expressions that have several users, each after those that it uses.
	Shared []*ir.Expr `json:"shared,omitempty"`
}

// Hash returns the name of a stored bundle: the SHA-256 of all its bytes, in hexadecimal.
func Hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Encode returns the stored form of b.
func Encode(b *Bundle) ([]byte, error) {
	stored := body{Bundle: Bundle{b.Main, map[string]*ir.Package{}, b.Files}}
	var shared sharer
	for _, name := range slices.Sorted(maps.Keys(b.Packages)) {
		stored.Packages[name] = shared.fold(b.Packages[name])
	}
	stored.Shared = shared.table
	text, err := json.Marshal(stored)
	if err != nil {
		return nil, err
	}
	h := header{[len(Magic)]byte([]byte(Magic)), formatVersion, uint64(len(text)), sha256.Sum256(text)}
	if binary.Size(h)+len(text) > MaxSize {
		return nil, fmt.Errorf("it would be larger than %d MiB; leave large SQL files on the disk", MaxSize>>20)
	}
	data, err := binary.Append(nil, binary.BigEndian, h)
	return append(data, text...), err
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("it is damaged: %s; copy it again, as a binary file, or build it again", fmt.Sprintf(format, args...))
}

func newer(format string, args ...any) error {
	return fmt.Errorf("a newer pkgc built it: %s; upgrade pkgflow here, or build it with this release", fmt.Sprintf(format, args...))
}

// Decode reads what Encode wrote, in this release or an earlier one. An error calls the file "it".
func Decode(data []byte) (*Bundle, error) {
	text, err := unwrap(data)
	if err != nil {
		return nil, err
	}
	var stored body
	decoder := json.NewDecoder(bytes.NewReader(text))
	// To pass over a field would be to run something other than what was built.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&stored); err != nil {
		if field, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
			return nil, newer("this release does not know its field %s", field)
		}
		return nil, damaged("%v", err)
	}
	if stored.Packages[stored.Main] == nil {
		return nil, damaged("it lacks its main package")
	}
	for name, pkg := range stored.Packages {
		switch {
		case pkg == nil || pkg.Root == nil || pkg.Version < 1:
			return nil, damaged("%s has no version or no steps", name)
		case pkg.Version > ir.Version:
			return nil, newer("its packages have format %d, and this release reads up to %d", pkg.Version, ir.Version)
		}
	}
	if err := stored.unfold(); err != nil {
		return nil, damaged("%v", err)
	}
	return &stored.Bundle, nil
}

func unwrap(data []byte) ([]byte, error) {
	if start := data[:min(len(data), len(Magic))]; !strings.HasPrefix(Magic, string(start)) {
		return nil, errors.New("it does not start as a built package does; give a file that pkgc build wrote")
	}
	if rest := data[min(len(data), len(Magic)):]; len(rest) >= 4 && binary.BigEndian.Uint32(rest) > formatVersion {
		return nil, newer("it has format %d, and this release reads up to %d", binary.BigEndian.Uint32(rest), formatVersion)
	}
	var h header
	n, err := binary.Decode(data, binary.BigEndian, &h)
	switch text := data[n:]; {
	case err != nil:
		return nil, damaged("it is cut short, at %d bytes", len(data))
	case uint64(len(text)) < h.Size:
		return nil, damaged("it is cut short, at %d of %d bytes", len(data), h.Size+uint64(n))
	case h.Version == 0 || uint64(len(text)) > h.Size || sha256.Sum256(text) != h.Sum:
		return nil, damaged("its content does not match its checksum")
	default:
		return text, nil
	}
}

// In returns b with the absolute paths that its names have if the main package lies in folder.
func (b *Bundle) In(folder string) *Bundle {
	return &Bundle{resolve(folder, b.Main), resolveAll(folder, b.Packages), resolveAll(folder, b.Files)}
}

func resolve(folder, name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, name)
}

func resolveAll[V any](folder string, named map[string]V) map[string]V {
	placed := make(map[string]V, len(named))
	for _, name := range slices.Sorted(maps.Keys(named)) { // two names may come to one path
		placed[resolve(folder, name)] = named[name]
	}
	return placed
}
