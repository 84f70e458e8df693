package filetasks

import (
	"path/filepath"
	"strings"
	"testing"

	"pkgflow/compiler/spec"
)

// This calls the guard alone: a script that tried it would be ruinous if the guard failed.
func TestGuardRefusesARoot(t *testing.T) {
	root := filepath.VolumeName(t.TempDir()) + string(filepath.Separator)
	everything := "**"
	for _, s := range []selection{{Path: spec.Path(root)}, {Path: spec.Path(root + "x/..")}, {spec.Path(root), &everything}} {
		if err := s.guard(nil, "delete"); err == nil || !strings.Contains(err.Error(), "root of a file system") {
			t.Errorf("%s: got %v", s.Path, err)
		}
	}
}
