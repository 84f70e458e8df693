package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
)

// reportCheckpoints compares pkgrun with a build of it that stores no checkpoint, and with one
// that does not wait for its output to reach the disk either.
func reportCheckpoints(b *bench, name string) error {
	dir, err := b.inputs(b.Rows)
	if err == nil {
		err = besideDuckDB{folders: true}.makeInput(b, "small", dir)
	}
	if err != nil {
		return err
	}
	return errors.Join(b.besideLesser(name, "unguarded", "copy", "enrich"), b.besideLesser(name, "unguarded,unsynced", "copy", "enrich", "small"))
}

// reportRecording compares pkgrun with a build of it that records nothing in the catalog.
func reportRecording(b *bench, name string) error {
	return b.besideLesser(name, "unrecorded", "enrich")
}

func (b *bench) besideLesser(name, tags string, works ...string) error {
	dir, err := b.inputs(b.Rows)
	if err != nil {
		return err
	}
	lesser := filepath.Join(b.Data, "pkgrun-lesser")
	if runtime.GOOS == "windows" {
		lesser += ".exe"
	}
	if _, _, err := measure("", []string{"CGO_ENABLED=0"}, "go", "build", "-tags", tags, "-o", lesser, "./cmd/pkgrun"); err != nil {
		return err
	}
	for _, work := range works {
		// The difference is small beside the noise, so it takes more pairs.
		c, err := compare(3*b.Runs, b.fileToFile(b.Pkgrun, work, dir), b.fileToFile(lesser, work, dir))
		if err != nil {
			return err
		}
		fmt.Printf("%s work=%s beside=%s ratio=%.3f seconds=%.2f its_seconds=%.2f\n", name, work, tags, c.ratio, c.ours.seconds, c.theirs.seconds)
	}
	return nil
}

// reportLoop compares a loop of trivial steps with one a tenth as long.
func reportLoop(b *bench, name string) error {
	const steps = 10_000
	loop := func(steps int) side {
		return func() (cost, error) { return b.pkgrun(b.Pkgrun, name, b.Data, fmt.Sprint("steps=", steps)) }
	}
	c, err := compare(b.Runs, loop(steps), loop(steps/10))
	if err == nil {
		fmt.Printf("%s steps=%d seconds=%.2f ratio_to_a_tenth=%.1f peak_mib=%d\n", name, steps, c.ours.seconds, c.ratio, c.ours.peakMiB)
	}
	return err
}

// reportEmpty compares an empty package with printing the version.
func reportEmpty(b *bench, name string) error {
	c, err := compare(3*b.Runs, func() (cost, error) { return b.pkgrun(b.Pkgrun, name, b.Data) }, func() (cost, error) {
		c, _, err := measure(b.Data, nil, b.Pkgrun, "--version")
		return c, err
	})
	if err == nil {
		fmt.Printf("%s milliseconds=%.0f version_milliseconds=%.0f\n", name, 1000*c.ours.seconds, 1000*c.theirs.seconds)
	}
	return err
}
