package clitest

import (
	"context"
	"errors"
	"io"
	"os/exec"
)

// newTemporal is a development server. With one partition a queue keeps to its priorities exactly.
func newTemporal(flags string) *server {
	return &server{
		program: "temporal", stopSignal: "KILL", ready: temporalIsReady,
		script: `HOME=$dir TEMPORAL_VERSION_CHECK_DISABLED=1 "$bin/temporal" server start-dev --headless --ip 127.0.0.1 --port "$port" --log-level error \
			--namespace other --dynamic-config-value frontend.enableServerVersionCheck=false \
			--dynamic-config-value matching.numTaskqueueReadPartitions=1 --dynamic-config-value matching.numTaskqueueWritePartitions=1 ` + flags + ` &`,
	}
}

func temporalIsReady(address string) error {
	for _, namespace := range []string{"default", "other"} {
		if err := TemporalCommand(context.Background(), address, "workflow", "count", "--namespace", namespace).Run(); err != nil {
			return err
		}
	}
	return nil
}

// TemporalCommand is Temporal's own command for a server, with none of the user's settings.
func TemporalCommand(ctx context.Context, address string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "temporal", append(args, "--address", address, "--disable-config-file", "--disable-config-env")...)
	cmd.Env = []string{}
	return cmd
}

var temporalServer = newTemporal("")

// Temporal returns the address of a server that the first call starts on loopback. It has the namespaces default and other.
func Temporal(t T) string { return temporalServer.address(t) }

// StartTemporal starts a server of its own that keeps its data in a file, at an address or, given "", a free one.
// Closing it kills it, and so does the end of this process.
func StartTemporal(file, address string) (at string, _ io.Closer, _ error) {
	s := newTemporal(`--db-filename '` + file + `'`)
	bin := s.find()
	if bin == "" {
		return "", nil, errors.New("there is no program temporal; install Temporal's command")
	}
	s.at = address
	err := s.start(bin)
	return s.at, s, err
}
