package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

func buildInfo() *debug.BuildInfo {
	info, _ := debug.ReadBuildInfo() // nil only in a build without modules
	return cmp.Or(info, &debug.BuildInfo{})
}

func version() string {
	return fmt.Sprintf("%s (%s; %s %s/%s)", release(), commit(buildInfo()), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// release is the commit's tag or, without one, the version that Go makes of its time and hash.
func release() string { return cmp.Or(strings.Trim(buildInfo().Main.Version, "()"), "devel") }

// commit is unknown after `go run`, with -buildvcs=false, and outside a clone: Go does not take a linked worktree for one.
func commit(info *debug.BuildInfo) string {
	stamped := map[string]string{}
	for _, setting := range info.Settings {
		stamped[setting.Key] = setting.Value
	}
	if stamped["vcs.revision"] == "" {
		return "commit not recorded"
	}
	state := "unmodified"
	if stamped["vcs.modified"] == "true" {
		state = "modified"
	}
	return fmt.Sprintf("commit %.12s of %s, %s", stamped["vcs.revision"], stamped["vcs.time"], state)
}
