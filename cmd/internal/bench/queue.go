package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"pkgflow/cmd/internal/clitest"
)

// benchCluster is a Temporal server that keeps its data on disk, the shared PostgreSQL, and workers of one slot.
type benchCluster struct {
	*bench
	dir, temporal, state string
	workers              []*exec.Cmd
}

// reportQueue gives what a queue adds to each item, and how much faster eight workers wait than one.
func reportQueue(b *bench, name string) (err error) {
	const trivialItems, waitingItems, workers = 200, 32, 8
	c := &benchCluster{bench: b}
	if c.dir, err = os.MkdirTemp(b.Data, name); err != nil {
		return err
	}
	defer os.RemoveAll(c.dir)
	if c.state, err = postgresDSN(); err != nil {
		return err
	}
	var server io.Closer
	if c.temporal, server, err = clitest.StartTemporal(filepath.Join(c.dir, "temporal.db"), ""); err != nil {
		return err
	}
	defer server.Close()
	defer c.staff(0) //nolint:errcheck // only starting one can fail
	trivial := fmt.Sprint("items=", trivialItems)
	overhead, err := compare(b.Runs, c.side(1, trivial), c.side(0, trivial))
	if err != nil {
		return err
	}
	waiting := []string{fmt.Sprint("items=", waitingItems), "seconds=2", fmt.Sprint("at_once=", 2*workers)}
	speedUp, err := compare(1, c.side(1, waiting...), c.side(workers, waiting...))
	if err == nil {
		fmt.Printf("%s milliseconds_an_item=%.0f speed_up_with_%d_workers=%.1f\n",
			name, 1000*(overhead.ours.seconds-overhead.theirs.seconds)/trivialItems, workers, speedUp.ratio)
	}
	return err
}

// side runs the package on so many workers or, with none, in one process.
func (c *benchCluster) side(workers int, settings ...string) side {
	return func() (cost, error) {
		args := []string{c.source("queue.pkg"), "--state", c.state}
		for _, setting := range settings {
			args = append(args, "--set", setting)
		}
		if workers > 0 {
			args = append(args, "--temporal", c.temporal)
			if err := c.staff(workers); err != nil {
				return cost{}, err
			}
		}
		measured, _, err := measure(c.dir, []string{"XDG_STATE_HOME=" + c.dir}, c.Pkgrun, args...)
		return measured, err
	}
}

// staff starts or kills workers until there are so many.
func (c *benchCluster) staff(workers int) error {
	for ; len(c.workers) > workers; c.workers = c.workers[1:] {
		_, _ = c.workers[0].Process.Kill(), c.workers[0].Wait()
	}
	for len(c.workers) < workers {
		worker := exec.Command(c.Pkgrun, "worker", "--queue", "bench", "--slots", "1", "--temporal", c.temporal, "--state", c.state)
		worker.Env = append(os.Environ(), "XDG_STATE_HOME="+c.dir)
		log, err := worker.StderrPipe()
		if err = errors.Join(err, worker.Start()); err != nil {
			return err
		}
		c.workers = append(c.workers, worker)
		for lines := bufio.NewScanner(log); !strings.Contains(lines.Text(), "serves the queue"); {
			if last := lines.Text(); !lines.Scan() {
				return fmt.Errorf("a worker did not start: %s", last)
			}
		}
		go func() { _, _ = io.Copy(io.Discard, log) }()
	}
	return nil
}
