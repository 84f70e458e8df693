package run_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler"
	"pkgflow/compiler/spec"
	"pkgflow/lang/diag"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
	"pkgflow/stdlib"
)

// TestSchedulerAgainstModel runs random packages. Each task must run as often, and each step end
// as, in the sequential model; no task may start before what it waits for, or past `parallel`.
func TestSchedulerAgainstModel(t *testing.T) {
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		root := drawPlan(t)
		text := root.text()
		t.Log(text)
		probes := &probeLog{runs: map[string]int{}}
		registry, err := plugin.NewRegistry(append(stdlib.Extensions(), probes.kind())...)
		if err != nil {
			t.Fatal(err)
		}
		file := filepath.Join(folder, "random.pkg")
		pkg, found, err := compiler.New(registry.Catalog(), func(string) ([]byte, error) { return []byte(text), nil }).Compile(file)
		if err != nil || diag.List(found).HasErrors() {
			t.Fatal(err, found)
		}
		var events []event.Event
		_, err = run.Run(t.Context(), pkg, run.Options{
			Registry: registry, File: file, State: folder,
			Subscribers: []event.Subscriber{func(e event.Event) { events = append(events, e) }},
		})
		if err != nil {
			t.Fatal(err)
		}

		want := &planModel{runs: map[string]int{}, results: map[string]event.Result{}}
		want.step(root, nil)
		if !maps.Equal(probes.runs, want.runs) {
			t.Fatalf("the tasks ran\n%v\nwant\n%v", probes.runs, want.runs)
		}
		if got := followEvents(t, root, events); !maps.Equal(got, want.results) {
			t.Fatalf("the steps ended\n%v\nwant\n%v", got, want.results)
		}
	})
}

// followEvents checks the order of the events, and returns the result of each step.
func followEvents(t *rapid.T, root *plan, events []event.Event) map[string]event.Result {
	results, running := map[string]event.Result{}, map[string]int{}
	for _, e := range events {
		p := root.find(e.Step)
		key, around := instanceKey(e.Step, e.Iterations), ""
		if p.parent != nil {
			around = instanceKey(p.parent.path, e.Iterations)
		}
		switch e.Kind {
		case event.Start:
			if !p.mayStart(func(c planConstraint) bool { return c.holds(results[instanceKey(c.first.path, e.Iterations)]) }) {
				t.Fatalf("%s started too early", key)
			}
			if running[around]++; p.parent != nil && p.parent.form != "foreach" && running[around] > p.parent.parallel {
				t.Fatalf("%s started past the limit of its container", key)
			}
		case event.Finish:
			if _, again := results[key]; again {
				t.Fatalf("%s ended twice", key)
			}
			if results[key] = e.Result; e.Result == event.Succeeded || e.Result == event.Failed {
				running[around]--
			}
		default:
		}
	}
	return results
}

func instanceKey(path string, iterations []int) string { return fmt.Sprint(path, iterations) }

// probeLog counts the runs of the task kind `probe`.
type probeLog struct {
	lock sync.Mutex
	runs map[string]int
}

type probeProperties struct {
	Key    string `doc:"The step and its iterations."`
	Fails  bool   `doc:"Whether this attempt fails."`
	Yields int64  `doc:"How often it lets the others go first."`
}

func (l *probeLog) kind() plugin.Extension {
	def := spec.Def[probeProperties]{About: spec.About{Name: "probe", Doc: "Counts its runs."}}
	return plugin.NewTask(def, func(_ plugin.TaskContext, p *probeProperties) error {
		for range p.Yields {
			goruntime.Gosched()
		}
		l.lock.Lock()
		defer l.lock.Unlock()
		if l.runs[p.Key]++; p.Fails {
			return errors.New("as planned")
		}
		return nil
	})
}

// plan is a step of a random package.
type plan struct {
	form, name, path string
	parent           *plan
	// steps wait only for those before them, but are written in the order of written.
	steps, written []*plan
	after          []planConstraint
	// items are the names of the items of the loops around the step.
	items []string

	any, disabled, tolerated, keepGoing bool
	maxErrors, parallel, iterations     int
	// A task fails its first `failures` attempts; in a loop, only where the item is failingItem or that is 0.
	failures, failingItem, retries, yields int
}

type planConstraint struct {
	first        *plan
	suffix, when string
}

func drawPlan(t *rapid.T) *plan {
	root := &plan{form: "package"}
	root.drawBody(t, 0)
	return root
}

func chance(t *rapid.T, oneIn int, what string) bool {
	return rapid.IntRange(1, oneIn).Draw(t, what) == oneIn
}

func (p *plan) drawBody(t *rapid.T, depth int) {
	p.maxErrors, p.parallel = rapid.IntRange(0, 2).Draw(t, "max_errors"), rapid.IntRange(1, 4).Draw(t, "parallel")
	items := p.items
	if p.form == "foreach" {
		p.iterations, p.keepGoing = rapid.IntRange(1, 3).Draw(t, "iterations"), rapid.Bool().Draw(t, "keep_going")
		items = append(slices.Clip(items), fmt.Sprint("item", depth))
		// Which iterations a parallel loop starts before it fails is a matter of timing.
		if !p.keepGoing && p.maxErrors > 0 {
			p.parallel = 1
		}
	}
	for i := range rapid.IntRange(1, 6-2*depth).Draw(t, "steps") {
		c := &plan{form: "task", name: fmt.Sprintf("s%d_%d", depth, i), parent: p, items: items}
		c.path = strings.TrimPrefix(p.path+"/"+c.name, "/")
		c.disabled, c.tolerated = chance(t, 8, "disabled"), chance(t, 4, "tolerated")
		c.drawConstraints(t)
		if depth < 2 && chance(t, 3, "container") {
			c.form = rapid.SampledFrom([]string{"group", "sequence", "foreach"}).Draw(t, "form")
			c.drawBody(t, depth+1)
		} else {
			c.failures, c.retries = rapid.SampledFrom([]int{0, 0, 1, 2}).Draw(t, "failures"), rapid.IntRange(0, 1).Draw(t, "retries")
			c.failingItem, c.yields = rapid.IntRange(0, 2).Draw(t, "item"), rapid.IntRange(0, 20).Draw(t, "yields")
		}
		p.steps = append(p.steps, c)
	}
	if p.written = p.steps; p.form != "sequence" {
		p.written = rapid.Permutation(p.steps).Draw(t, "order")
	}
}

func (p *plan) drawConstraints(t *rapid.T) {
	earlier := p.parent.steps
	for _, first := range earlier {
		if chance(t, 3, "waits") {
			p.after = append(p.after, planConstraint{
				first:  first,
				suffix: rapid.SampledFrom([]string{"", ".completion", ".failure"}).Draw(t, "result"),
				when:   rapid.SampledFrom([]string{"", "", "", "true", "false", "succeeded", "failed"}).Draw(t, "when"),
			})
		}
	}
	p.any = len(p.after) > 1 && rapid.Bool().Draw(t, "any")
	if p.parent.form == "sequence" && len(earlier) > 0 && len(p.after) == 0 {
		p.after = []planConstraint{{first: earlier[len(earlier)-1]}}
	}
}

func (p *plan) find(path string) *plan {
	for _, c := range p.steps {
		if strings.HasPrefix(path+"/", c.path+"/") {
			return c.find(path)
		}
	}
	return p
}

// GoString keeps rapid's log of its draws short.
func (p *plan) GoString() string { return p.name }

func (p *plan) text() string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	switch p.form {
	case "package":
		line("package random")
	case "task":
		key, fails := `""`, fmt.Sprint("system.attempt <= ", p.failures)
		for _, item := range p.items {
			key += ` + " " + string(` + item + `)`
		}
		if len(p.items) > 0 && p.failingItem > 0 {
			fails += fmt.Sprintf(" and %s == %d", p.items[len(p.items)-1], p.failingItem)
		}
		line("task %s: probe {\nkey = system.step + \"[\" + trim(%s) + \"]\"\nfails = %s", p.name, key, fails)
		line("yields = %d\nretries = %d\nretry_delay = \"1ms\"", p.yields, p.retries)
	case "foreach":
		inside := p.steps[0].items
		line("foreach %s: %s in 1..%d {\nkeep_going = %t", p.name, inside[len(inside)-1], p.iterations, p.keepGoing)
	default:
		line("%s %s {", p.form, p.name)
	}
	if p.form != "task" {
		line("max_errors = %d\nparallel = %d", p.maxErrors, p.parallel)
	}
	for _, c := range p.written {
		line("%s", c.text())
	}
	if p.parent == nil {
		return b.String()
	}
	if p.any {
		line(`start = "any"`)
	}
	for _, c := range p.after {
		if !p.impliedBySequence() {
			line("%s", c.text())
		}
	}
	return b.String() + fmt.Sprintf("enabled = %t\nfail_parent = %t\n}", !p.disabled, !p.tolerated)
}

func (p *plan) impliedBySequence() bool {
	i := slices.Index(p.parent.steps, p)
	if p.parent.form != "sequence" || i == 0 {
		return false
	}
	above := p.parent.steps[i-1]
	conditional := slices.ContainsFunc(above.after, func(c planConstraint) bool { return c.when != "" || c.suffix == ".failure" })
	return !conditional && slices.Equal(p.after, []planConstraint{{first: above}})
}

func (c planConstraint) text() string {
	text := "after " + c.first.name + c.suffix
	switch c.when {
	case "":
		return text
	case "succeeded", "failed":
		return text + " when " + c.first.name + "." + c.when
	}
	return text + " when " + c.when
}

func (c planConstraint) holds(result event.Result) bool {
	succeeded, failed := result == event.Succeeded || result == event.Disabled, result == event.Failed
	met := map[string]bool{"": succeeded, ".failure": failed, ".completion": succeeded || failed}
	when := map[string]bool{"": true, "true": true, "succeeded": succeeded, "failed": failed}
	return met[c.suffix] && when[c.when]
}

func (p *plan) mayStart(holds func(planConstraint) bool) bool {
	if p.any {
		return slices.ContainsFunc(p.after, holds)
	}
	return !slices.ContainsFunc(p.after, func(c planConstraint) bool { return !holds(c) })
}

// planModel is the manual's rules, applied to one step at a time.
type planModel struct {
	runs    map[string]int
	results map[string]event.Result
}

func (m *planModel) step(p *plan, iterations []int) (failed bool) {
	key := instanceKey(p.path, iterations)
	switch {
	case !p.mayStart(func(c planConstraint) bool { return c.holds(m.results[instanceKey(c.first.path, iterations)]) }):
		m.results[key] = event.Skipped
	case p.disabled:
		m.results[key] = event.Disabled
	case m.fails(p, iterations):
		m.results[key] = event.Failed
	default:
		m.results[key] = event.Succeeded
	}
	return m.results[key] == event.Failed
}

func (m *planModel) fails(p *plan, iterations []int) bool {
	failures := 0
	tooMany := func() bool { return p.maxErrors > 0 && failures >= p.maxErrors }
	switch p.form {
	case "task":
		if len(iterations) == 0 || p.failingItem == 0 || p.failingItem == iterations[len(iterations)-1] {
			failures = p.failures
		}
		m.runs[instanceKey(p.path, iterations)] = min(failures, p.retries) + 1
		return failures > p.retries
	case "foreach":
		for i := 1; i <= p.iterations && (p.keepGoing || !tooMany()); i++ {
			failures += min(1, m.countFailures(p, append(slices.Clip(iterations), i)))
		}
	default:
		failures = m.countFailures(p, iterations)
	}
	return tooMany()
}

func (m *planModel) countFailures(container *plan, iterations []int) (failures int) {
	for _, p := range container.steps {
		if m.step(p, iterations) && !p.tolerated {
			failures++
		}
	}
	return failures
}
