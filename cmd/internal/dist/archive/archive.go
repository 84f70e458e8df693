// Package archive packs built commands, the manual and the examples as the archives of a release.
package archive

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Main is the command dist, and returns its exit code.
func Main(args []string) int {
	if len(args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: dist OUT BINARIES…")
		return 2
	}
	if err := release(args[0], args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		return 1
	}
	return 0
}

func release(out string, folders []string) error {
	shared, err := manualAndExamples()
	if err != nil {
		return fmt.Errorf("%w; run dist from the top of the checkout", err)
	}
	var checksums strings.Builder
	for _, folder := range folders {
		name, data, err := pack(folder, shared)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), data, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), []byte(checksums.String()), 0o644)
}

type member struct {
	name string
	mode fs.FileMode
	data []byte
}

func manualAndExamples() (members []member, _ error) {
	for _, top := range []string{"README.md", "docs", "packages"} {
		err := fs.WalkDir(os.DirFS("."), top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			hidden := strings.HasPrefix(entry.Name(), ".")
			if entry.IsDir() && (hidden || entry.Name() == "out") {
				return fs.SkipDir
			}
			if entry.IsDir() || hidden {
				return nil
			}
			data, err := os.ReadFile(name)
			members = append(members, member{name, 0o644, data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return members, nil
}

// pack puts everything below one folder, which is named as the archive is.
func pack(folder string, shared []member) (name string, _ []byte, _ error) {
	top := filepath.Base(folder)
	suffix, extension, encode := "", ".tar.gz", tarball
	if strings.Contains(top, "-windows-") {
		suffix, extension, encode = ".exe", ".zip", zipFile
	}
	var members []member
	for _, command := range []string{"pkgc" + suffix, "pkgrun" + suffix} {
		data, err := os.ReadFile(filepath.Join(folder, command))
		if err != nil {
			return "", nil, fmt.Errorf("%w; build both commands into that folder", err)
		}
		members = append(members, member{command, 0o755, data})
	}
	members = append(members, shared...)
	for i := range members {
		members[i].name = path.Join(top, members[i].name)
	}
	data, err := encode(members)
	return top + extension, data, err
}
