package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is the release, as one word, and then how it was built.
func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return fmt.Sprintf("%s (%s; %s %s/%s)", release(info), commit(info), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// release is the commit's tag or, without one, the version that Go makes of its time and hash.
func release(info *debug.BuildInfo) string {
	if info.Main.Version == "(devel)" {
		return "devel"
	}
	return cmp.Or(info.Main.Version, "devel")
}

// commit is unknown after `go run`, with -buildvcs=false, and outside a clone.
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
