package cmd_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestTutorialInstalls runs the tutorial's first command. The script looking/tutorial has the rest.
func TestTutorialInstalls(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	words := strings.Fields(blocksOf(readFile(t, "../docs/tutorial.md"))[0].text)
	install := exec.Command(words[0], words[1:]...)
	install.Dir, install.Env = "..", append(os.Environ(), "GOBIN="+folder)
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", words, err, output)
	}
	for _, name := range []string{"pkgc", "pkgrun"} {
		if output, err := exec.Command(filepath.Join(folder, name), "--version").CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", name, err, output)
		}
	}
}
