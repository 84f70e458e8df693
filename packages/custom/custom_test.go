package custom_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pkgflow/cmd/cli"
	"pkgflow/packages/custom"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"pkgc":   func() { cli.Main(cli.Pkgc, custom.Extensions()...) },
		"pkgrun": func() { cli.Main(cli.Pkgrun, custom.Extensions()...) },
	})
}

func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		folder, err := filepath.Abs("testdata")
		env.Setenv("EXAMPLE", folder)
		env.Setenv("HOME", env.WorkDir)
		return err
	}})
}

func TestManualShowsThisCode(t *testing.T) {
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	blocks := regexp.MustCompile("(?s)```go (\\S+)\n(.*?)```").FindAllStringSubmatch(read("../../docs/extending.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no code")
	}
	for _, block := range blocks {
		if !strings.Contains(read(block[1]), block[2]) {
			t.Errorf("the page's code is not that of %s", block[1])
		}
	}
}
