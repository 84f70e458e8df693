//go:build linux

package crashtest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"pkgflow/cmd/internal/clitest"
)

// A fault befalls a cluster while a worker is in the middle of a part.
type fault struct {
	name   string
	befall func(c *cluster, victim *worker)
}

var faults = []fault{
	{"kill", func(c *cluster, victim *worker) {
		victim.signal(syscall.SIGKILL)
		c.awaitTakeover(victim)
	}},
	{"pause", func(c *cluster, victim *worker) {
		victim.signal(syscall.SIGSTOP)
		c.awaitTakeover(victim)
		// It wakes beside its successor, or once the run has ended and has deleted its progress rows.
		if c.random.IntN(2) == 0 {
			c.awaitRun()
		}
		victim.signal(syscall.SIGCONT)
	}},
	{"cut", func(c *cluster, victim *worker) {
		victim.network.cut()
		c.awaitTakeover(victim)
		if c.random.IntN(2) == 0 {
			c.awaitRun()
		}
		victim.network.mend()
	}},
	{"blink", func(c *cluster, victim *worker) {
		victim.network.drop()
	}},
	{"submitter", func(c *cluster, victim *worker) {
		if c.submitter.signal(syscall.SIGKILL); c.random.IntN(2) == 0 {
			victim.signal(syscall.SIGKILL)
		}
		<-c.submitter.ended
		c.submit()
	}},
	{"server", func(c *cluster, _ *worker) { c.restartTemporal() }},
}

// TestClusterFaults loads packages/partitioned_load through workers, lets a fault befall them, and
// compares the table with a local run's. Each fault comes once, or PKG_TEST_FAULTS of them in all.
func TestClusterFaults(t *testing.T) {
	t.Parallel()
	clitest.Temporal(t)
	input := filepath.Join(t.TempDir(), "sales.csv")
	if err := os.WriteFile(input, partitionedSales(), 0o666); err != nil {
		t.Fatal(err)
	}
	alone := newCluster(t, input, nil)
	alone.submit()
	alone.awaitRun()
	want := alone.loaded()
	if !strings.HasPrefix(want, fmt.Sprint(clusterRows, " ")) {
		t.Fatalf("a local run gives %s, want %d rows", want, clusterRows)
	}

	rounds, _ := strconv.Atoi(os.Getenv("PKG_TEST_FAULTS")) // 0 if it is not set
	var lock sync.Mutex
	var slowest time.Duration
	takeovers := 0
	// A round mostly waits for a heartbeat to be missed, so more run at once than t.Parallel would let.
	var running sync.WaitGroup
	places := make(chan struct{}, len(faults))
	for round := range cmp.Or(rounds, len(faults)) {
		places <- struct{}{}
		f := faults[round%len(faults)]
		running.Go(func() {
			defer func() { <-places }()
			t.Run(fmt.Sprint(f.name, "_", round), func(t *testing.T) {
				c := newCluster(t, input, rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(os.Getenv("PKG_TEST_SEED")+t.Name()))), 0)))
				c.start(f.name == "server")
				f.befall(c, c.busyWorker())
				c.awaitRun()
				// A worker that comes back may claim a row anew, before it learns that it is too late.
				if left := c.number("select count(*) from pkg_progress where commits > 0"); left > 0 {
					c.fatalf("%d progress rows are left", left)
				}
				c.drain()
				if got := c.loaded(); got != want {
					c.fatalf("the table has %s, want %s", got, want)
				}
				lock.Lock()
				defer lock.Unlock()
				slowest, takeovers = max(slowest, c.takeover), takeovers+strings.Count(c.submitter.log(), " was lost, and ")
			})
		})
	}
	running.Wait()
	t.Logf("%d takeovers, of which the slowest took %s", takeovers, slowest.Round(100*time.Millisecond))
	if takeovers == 0 {
		t.Error("no fault befell a worker that had work")
	}
}

// busyWorker waits until some rows are in, and returns a worker that is in a transaction with more.
func (c *cluster) busyWorker() *worker {
	share := 1 + c.random.IntN(clusterRows/2)
	c.await("rows", func() bool { return c.number("select count(*) from sale") >= share })
	var busy *worker
	c.await("a worker in a transaction", func() bool {
		c.random.Shuffle(len(c.workers), func(i, j int) { c.workers[i], c.workers[j] = c.workers[j], c.workers[i] })
		i := slices.IndexFunc(c.workers, func(w *worker) bool { return c.sessionsOf(w, "xact_start is not null") > 0 })
		if i >= 0 {
			busy = c.workers[i]
		}
		return i >= 0 || c.submitter.hasEnded()
	})
	time.Sleep(time.Duration(c.random.IntN(40)) * time.Millisecond)
	return cmp.Or(busy, c.workers[0])
}

// awaitTakeover waits until another worker has the victim's part, unless it had none left.
func (c *cluster) awaitTakeover(victim *worker) {
	began := time.Now()
	c.await("a takeover", func() bool {
		return strings.Contains(c.submitter.log(), "the worker "+victim.name+" was lost") || c.submitter.hasEnded()
	})
	c.takeover = time.Since(began)
}
