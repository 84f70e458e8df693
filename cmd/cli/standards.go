package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"pkgflow/cmd/internal/console"
	"pkgflow/cmd/internal/lineage"
	"pkgflow/cmd/internal/openlineage"
	"pkgflow/cmd/internal/telemetry"
	"pkgflow/compiler/ir"
	"pkgflow/runtime/event"
	"pkgflow/runtime/run"
)

const codeTelemetry = "telemetry"

// lastWait is how long pkgrun waits at its end for all collectors together.
func lastWait(log *console.Console) time.Duration {
	text := cmp.Or(os.Getenv("PKG_TELEMETRY_WAIT"), "1s")
	wait, err := time.ParseDuration(text)
	if err != nil || wait <= 0 {
		log.Warn(codeTelemetry, fmt.Sprintf("PKG_TELEMETRY_WAIT is %q, so 1s is used; give a duration such as 5s, or unset it", text))
		return time.Second
	}
	return wait
}

// exporter tells a collector of a run.
type exporter interface {
	Hear(event.Event)
	Close(context.Context)
}

// export subscribes the standards that the environment asks for.
func export(log *console.Console, packages *loader, pkg *ir.Package, o *run.Options) (flush func()) {
	var all []exporter
	if x := telemetry.FromEnvironment(release(), warnOnce(log)); x != nil {
		all = append(all, x)
	}
	load := func(file string) lineage.Package {
		loaded := lineage.Package{Path: file, IR: pkg, Read: func(name string) ([]byte, error) {
			if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
				name = filepath.Join(filepath.Dir(file), name)
			}
			return packages.read(name)
		}}
		if file != o.File {
			loaded.IR, _ = packages.load(file) // the run has loaded it
		}
		return loaded
	}
	if x := openlineage.FromEnvironment(openlineage.Options{Version: release(), Catalog: packages.catalog, Load: load, Warn: warnOnce(log)}); x != nil {
		all = append(all, x)
	}
	for _, x := range all {
		o.Subscribers = append(o.Subscribers, x.Hear)
	}
	return func() {
		if all == nil {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), lastWait(log))
		defer cancel()
		var closing sync.WaitGroup
		for _, x := range all {
			closing.Go(func() { x.Close(ctx) })
		}
		closing.Wait()
	}
}

func warnOnce(log *console.Console) func(message string) {
	var once sync.Once
	return func(message string) { once.Do(func() { log.Warn(codeTelemetry, message) }) }
}
