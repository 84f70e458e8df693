package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/pprof"
	"strconv"
	"syscall"

	"pkgflow/cmd/internal/console"
	"pkgflow/runtime/event"
)

// processFlags are those of a run and of a worker alike.
type processFlags struct {
	Memory    memoryFlag  `default:"1GB" env:"PKG_MEMORY" placeholder:"SIZE" help:"How much memory rows may fill before they spill to files; 1GB by default."`
	LogFormat string      `enum:"text,json" default:"text" help:"How to write the log to stderr: text, or json for one object a line."`
	LogLevel  event.Level `enum:"debug,info,warning,error,none" default:"info" help:"The least level to log: debug, info, warning, error or none."`
}

// onSignal returns a context that Ctrl-C or SIGTERM cancels, with a warning. A second one exits.
func onSignal(log *console.Console, code, warning string) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	signals, brokenPipes, stopped := make(chan os.Signal, 2), make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	signal.Notify(brokenPipes, syscall.SIGPIPE) // a load outlives the reader of its log
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-signals:
			}
			if ctx.Err() != nil {
				os.Exit(runCancelled)
			}
			cancel()
			// A blocked log must not keep the second signal from being heard.
			go log.Warn(code, warning)
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(stopped)
		cancel()
	}
}

const maxBatchRows = 1 << 20

func batchRowsSetting() (int, error) {
	text := os.Getenv("PKG_BATCH_ROWS")
	if text == "" {
		return 0, nil
	}
	rows, err := strconv.Atoi(text)
	if err != nil || rows < 0 || rows > maxBatchRows {
		return 0, fmt.Errorf("PKG_BATCH_ROWS is %q; give a number from 1 to %d, or unset it", text, maxBatchRows)
	}
	return rows, nil
}

// startProfile profiles the CPU until stop is called, if PKG_CPU_PROFILE names a file.
func startProfile() (stop func(), _ error) {
	name := os.Getenv("PKG_CPU_PROFILE")
	if name == "" {
		return func() {}, nil
	}
	file, err := os.Create(name)
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		return func() {}, fmt.Errorf("PKG_CPU_PROFILE: %w; name a file that can be written, or unset it", err)
	}
	return func() {
		pprof.StopCPUProfile()
		file.Close()
	}, nil
}
