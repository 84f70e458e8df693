package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// cost is that of a whole process.
type cost struct {
	seconds float64
	peakMiB int64
}

// side readies and makes one run.
type side func() (cost, error)

type comparison struct {
	ratio        float64
	ours, theirs cost
}

// compare runs the two in pairs, so that a change in the machine's load falls on both.
func compare(pairs int, our, their side) (comparison, error) {
	var ratios []float64
	var ours, theirs []cost
	for range pairs {
		a, err := our()
		if err != nil {
			return comparison{}, err
		}
		b, err := their()
		if err != nil {
			return comparison{}, err
		}
		ratios, ours, theirs = append(ratios, a.seconds/b.seconds), append(ours, a), append(theirs, b)
	}
	return comparison{median(ratios), typical(ours), typical(theirs)}, nil
}

// pkgrun runs a package of the workloads' folder with a program like pkgrun, in dir.
func (b *bench) pkgrun(program, name, dir string, settings ...string) (cost, error) {
	args := []string{b.source(name + ".pkg"), "--state", filepath.Join(dir, "state")}
	for _, setting := range settings {
		args = append(args, "--set", setting)
	}
	c, _, err := measure(dir, nil, program, args...)
	return c, err
}

func measure(dir string, env []string, program string, args ...string) (cost, string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	start := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		return cost{}, "", fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return cost{time.Since(start).Seconds(), peakBytes(cmd.ProcessState) >> 20}, string(output), nil
}

// typical has the median time and the highest peak.
func typical(costs []cost) (all cost) {
	var seconds []float64
	for _, c := range costs {
		seconds, all.peakMiB = append(seconds, c.seconds), max(all.peakMiB, c.peakMiB)
	}
	all.seconds = median(seconds)
	return all
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
