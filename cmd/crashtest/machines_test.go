//go:build linux

package crashtest

import (
	"crypto/rand"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pkgflow/cmd/internal/clitest"
)

const clusterRows = 2400

func partitionedSales() []byte {
	text := []byte("id,sold,note,amount\n")
	for row := 1; row <= clusterRows; row++ {
		text = fmt.Appendf(text, "%d,2025-03-%02d,\"no. %d,\non two lines\",%d.%02d\n", row, 1+row%28, row%97, row*7%500, row%100)
	}
	return text
}

// cluster is one run of the example, with its databases and processes. Without random it has no workers.
type cluster struct {
	t             *testing.T
	random        *mathrand.Rand
	dir, input    string
	target, state *clitest.Warehouse

	temporal, queue string
	server          io.Closer
	submitter       *process
	workers         []*worker
	takeover        time.Duration
}

type process struct {
	*exec.Cmd
	file  string
	ended chan struct{}
}

type worker struct {
	*process
	name    string
	network *network
}

func newCluster(t *testing.T, input string, random *mathrand.Rand) *cluster {
	c := &cluster{t: t, random: random, dir: t.TempDir(), input: input, queue: "q" + rand.Text()}
	c.target, c.state = clitest.NewWarehouse(t, "postgres", ""), clitest.NewWarehouse(t, "postgres", "")
	t.Cleanup(c.target.Drop)
	t.Cleanup(c.state.Drop)
	// With no key, a row that is loaded twice stays to be seen. The trigger makes a load last.
	_, err := c.target.DB.Exec(`create table sale (id bigint, sold date, amount numeric(12,2), note text, lineage bigint);
		create function dawdle() returns trigger language plpgsql as 'begin perform pg_sleep(0.1); return null; end';
		create trigger dawdle after insert on sale execute function dawdle()`)
	// With one, the rows that a lost worker has not committed are in its successor's way.
	if err == nil && random != nil && random.IntN(2) == 0 {
		_, err = c.target.DB.Exec("alter table sale add primary key (id)")
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (c *cluster) launch(name string, env []string, args ...string) *process {
	p := &process{exec.Command("pkgrun", args...), filepath.Join(c.dir, name+".log"), make(chan struct{})}
	log, err := os.OpenFile(p.file, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		c.t.Fatal(err)
	}
	defer log.Close()
	p.Stdout, p.Stderr, p.Env = log, log, slices.Concat(os.Environ(), env, []string{"XDG_STATE_HOME=" + filepath.Join(c.dir, name)})
	if err := p.Start(); err != nil {
		c.t.Fatal(err)
	}
	go func() {
		_ = p.Wait() // its ProcessState tells
		close(p.ended)
	}()
	c.t.Cleanup(func() {
		p.signal(syscall.SIGKILL)
		<-p.ended
	})
	return p
}

func (p *process) signal(s os.Signal) { _ = p.Process.Signal(s) } // it may have ended

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *process) log() string {
	text, _ := os.ReadFile(p.file) // launch has made it
	return string(text)
}

// start starts three workers, each behind a network of its own, and the run.
func (c *cluster) start(ownServer bool) {
	if c.temporal = clitest.Temporal(c.t); ownServer {
		c.temporal = ""
		c.restartTemporal()
		c.t.Cleanup(func() { _ = c.server.Close() })
	}
	for _, name := range []string{"ash", "birch", "cedar"} {
		n := newNetwork(c.t)
		through := func(dsn string) string {
			address, _ := url.Parse(dsn) // it is the test's own
			address.Host = n.reach(address.Host)
			return address.String()
		}
		env := []string{"PKG_STATE=" + through(c.state.DSN), "PKG_PARAM_DSN=" + through(c.target.DSN) + "&application_name=" + name}
		p := c.launch(name, env, "worker", "--temporal", n.reach(c.temporal), "--queue", c.queue, "--slots", "1", "--name", name)
		c.workers = append(c.workers, &worker{p, name, n})
	}
	c.submit()
}

func (c *cluster) restartTemporal() {
	if c.server != nil {
		_ = c.server.Close() // it is killed
	}
	var err error
	if c.temporal, c.server, err = clitest.StartTemporal(filepath.Join(c.dir, "temporal.db"), c.temporal); err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) submit() {
	args := []string{
		"../../packages/partitioned_load/partitioned_load.pkg", "--resume",
		"--set", "file=" + c.input, "--set", "parts=6", "--set", "commit_rows=40", "--set", "queue=" + c.queue,
	}
	if c.random != nil {
		args = append(args, "--temporal", c.temporal)
	}
	c.submitter = c.launch("submitter", []string{"PKG_STATE=" + c.state.DSN, "PKG_PARAM_DSN=" + c.target.DSN}, args...)
}

func (c *cluster) awaitRun() {
	c.await("the run to end", c.submitter.hasEnded)
	if !c.submitter.ProcessState.Success() {
		c.fatalf("the run ended with %s", c.submitter.ProcessState)
	}
}

// drain lets each worker that lives do all that it still would.
func (c *cluster) drain() {
	for _, w := range c.workers {
		w.signal(syscall.SIGTERM)
	}
	for _, w := range c.workers {
		c.await(w.name+" to end", w.hasEnded)
	}
}

func (c *cluster) await(what string, holds func() bool) {
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.fatalf("waited three minutes for %s", what)
		}
	}
}

func (c *cluster) fatalf(format string, args ...any) {
	logs := c.submitter.log()
	for _, w := range c.workers {
		logs += "--- " + w.name + "\n" + w.log()
	}
	c.t.Fatalf("%s\n%s", fmt.Sprintf(format, args...), strings.TrimSpace(logs))
}

func (c *cluster) number(query string, args ...any) (n int) {
	if err := c.target.DB.QueryRow(query, args...).Scan(&n); err != nil {
		c.fatalf("%v", err)
	}
	return n
}

func (c *cluster) sessionsOf(w *worker, condition string) int {
	return c.number("select count(*) from pg_stat_activity where datname = current_database() and application_name = $1 and "+condition, w.name)
}

// loaded returns the table's count and its digest.
func (c *cluster) loaded() (summary string) {
	if err := c.target.DB.QueryRow("select count(*) || ' ' || coalesce(md5(string_agg(sale::text, '' order by id)), '') from sale").Scan(&summary); err != nil {
		c.fatalf("%v", err)
	}
	return summary
}
