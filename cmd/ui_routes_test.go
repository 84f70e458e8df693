package cmd_test

import (
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"pkgflow/cmd/internal/clitest"
)

func TestPagesOfRuns(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.exits(0, "pkgrun", "sales.pkg")
	w.replace("sales.pkg", "qty * price", "round(qty * price, 1)")
	w.exits(1, "pkgrun", "nightly.pkg", "--set", "file=mistyped.csv")
	w.exits(1, "pkgrun", "markup.pkg")
	s := w.serve()

	s.get("/").has(`2 failed 1 succeeded Failures .* markup #3 failed .* nightly #2 failed .*12O\.50.* Packages .* Recent runs`)
	s.get("/?result=succeeded").has(`sales #1 succeeded .* 6 4 0`).lacks(`#[23]|Failures`)
	s.get("/?package=nightly").has("nightly #2").lacks(`#[13]`)
	s.get("/?before=2&from=2020-01-01").has("sales #1").lacks(`#[23]`)
	s.get("/?to=2020-01-01").has("No run matches")

	good := s.get("/runs/1").has(`no_match 1 row`, `facts table sale · succeeded`, `load took \S+, held back by its (source|transforms|destination) \(\d+%\)\. Slowest: \w+`,
		`Timeline .* prepare succeeded .* check disabled`, `read \S+sales\.csv`, `written sale table warehouse`, `api_key \*\*\*`).lacks("To resume|Error in")
	id := regexp.MustCompile(`Run id (\S+)`).FindStringSubmatch(good.text())[1]
	for _, value := range []string{"1", "+1+", id} {
		s.request("/search?q="+value, nil).leadsTo("/runs/1")
	}
	s.get(`/search?q="1"`).has("Search for")
	s.get("/search?q=MISTYPED").has(`#2 read \S+mistyped\.csv night/sales/load`)
	s.get("/search?q=night").has("Packages .* nightly")

	failed := s.get("/runs/2").has(`Error in night/sales/load .*sales\.pkg:\d+:\d+ .* ✕ .*12O\.50`, `Called by night/sales`, `orders csv · failed`, `To resume pkgrun .*--resume-run`)
	step := s.get(failed.link("night/sales/load")).has(`orders csv · failed`, `Attempts 1 in`)
	s.get(step.link("Source")).has(`Version 2`, `round\(qty`)
	s.request("/runs/2/step?path=none", nil).is(http.StatusNotFound)

	versions := s.get("/packages/sales").has("Version 2 .* Version 1")
	s.get(versions.link("Changes")).has(`sales\.pkg changed`, `38 − column amount = qty \* price 38 \+ column amount = round`).lacks(`tables\.sql`)
	s.get(s.get(versions.link("Version 1")).link("tables.sql")).has("create table if not exists customer")
	s.get(versions.link("Its runs")).has("nightly #2").lacks("sales #1")

	w.replace("mistyped.csv", "12O", "120")
	w.exits(0, "sh", "-c", regexp.MustCompile(`To resume (.*?) ?Copy`).FindStringSubmatch(failed.text())[1])
	s.get("/runs/2").has(`nightly #2 ?succeeded`, `1 .* failed .* 2 .* succeeded`, `Called by night/export`).lacks("To resume|Error in")
	s.get("/packages/export").has("Runs that called .* nightly #2")

	s.get("/runs/3").has(regexp.QuoteMeta(`✕ </style><img src=x onerror=alert(1)>\u202e`))
	s.crawl(func(r reply) {
		if found := regexp.MustCompile(`<img src=[xy]|<style|hunter2|\x{202e}|ZgotmplZ`).FindString(r.body); found != "" {
			t.Errorf("%s has %q", r.about, found)
		}
	})
}

// PostgreSQL is both the warehouse and the state store. Its scan gives a table a longer name than packages do.
func TestPagesOfData(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	warehouse := clitest.NewWarehouse(t, "postgres", w.folder)
	t.Cleanup(warehouse.Drop)
	w.env = append(w.env, "PKG_STATE="+warehouse.DSN, "XDG_STATE_HOME="+w.folder)
	w.write("warehouse.pkg", warehouse.Library())
	w.exits(0, "pkgrun", "sales.pkg")
	s := w.serve()
	amount := s.get("/data").has(`warehouse .*not scanned .* sale written id region amount loaded_by`, `Files .* sales\.csv read`).link("amount")
	s.get(amount).has(`Where it comes from sales\.csv\.qty transformation sales\.csv\.price .* customer\.id in warehouse`, `qty \* price`).lacks("revenue")

	w.exits(0, "pkgrun", "export.pkg")
	s.get(amount).has(`What it feeds report\.csv\.revenue identity`)
	s.get(s.get(amount).link("sale")).has(`amount sales\.csv\.qty sales\.csv\.price report\.csv\.revenue`)

	w.exits(0, "pkgrun", "opaque.pkg")
	s.get(s.get(s.get("/data").link("settings.csv")).has(`Description work_mem unknown`).link("work_mem")).has(`comes from unknown .*opaque\.pkg:\d`)

	s.request(amount, url.Values{"description": {"Before VAT,\r\nin euros"}, "comment": {"Ask finance"}}).leadsTo(amount + "&saved")
	s.request(amount, url.Values{"comment": {strings.Repeat("é", 10_001)}}).is(http.StatusBadRequest).has("shorten it", "éééé")
	w.exits(0, "pkgc", "scan", "warehouse.pkg", "--catalog")
	if got := s.get(amount).has(`public\.sale\.amount ?numeric\(12,2\)`, "Ask finance", "revenue"); !strings.Contains(got.body, "Before VAT,\nin euros<") {
		t.Errorf("the description is not kept:\n%s", got.body)
	}
	s.get("/data").has("scanned just now").lacks("no longer found|not in the scan")
	for _, text := range []string{"vat", "FINANCE", "sale.amount", "amou"} {
		s.get("/search?q=" + text).has(`sale\.amount column in warehouse`)
	}
	s.get("/search?q=%25").has("No run, package")

	s.request(strings.Replace(amount, "amount", "none", 1), url.Values{"comment": {"x"}}).is(http.StatusNotFound)

	region := s.get("/data").link("region")
	s.request(region, url.Values{"description": {"Of the head office"}}).is(http.StatusSeeOther)
	if _, err := warehouse.DB.Exec("alter table customer drop column region; alter table customer add column fax text"); err != nil {
		t.Fatal(err)
	}
	w.exits(0, "pkgc", "scan", "warehouse.pkg", "--catalog")
	s.get(region).has("not in the scan", "Of the head office")
	fax := s.get("/data").link("fax")
	s.request(fax, url.Values{"comment": {"Unused"}}).is(http.StatusSeeOther)
	if _, err := warehouse.DB.Exec("alter table customer drop column fax"); err != nil {
		t.Fatal(err)
	}
	w.exits(0, "pkgc", "scan", "warehouse.pkg", "--catalog")
	s.get(s.get(region).link("public.customer")).has("fax no longer found")
	s.get(fax).has("no longer found", "Unused")
	s.crawl(func(reply) {})
	s.request(fax, url.Values{"comment": {""}}).leadsTo("/data")
	s.request(fax, nil).is(http.StatusNotFound)
}

func TestPagesOfUnrecordedAndKilledRuns(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	earlier := txtar.Parse([]byte(readFile(t, "../testdata/script/catalog/format_1.txtar"))).Files
	dump := earlier[slices.IndexFunc(earlier, func(f txtar.File) bool { return f.Name == "state.sql" })].Data
	w.env = append(w.env, "PKG_STATE="+w.folder)
	if err := printSQLite(io.Discard, filepath.Join(w.folder, "state.db"), string(dump)); err != nil {
		t.Fatal(err)
	}
	s := w.serve()
	s.get("/").has(`p #2 failed \S+ \S+ 53ms – – –`, `fine #1 succeeded`)
	s.get("/runs/2").has("loader on etl1", "no source, steps or log", `add this to the command that started it: ?--resume-run 12de937f`)

	run := w.start("pkgrun", "gate.pkg")
	for deadline := time.Now().Add(patience); !strings.Contains(s.request("/runs/3", nil).text(), "wait running"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the run is not shown as running")
		}
	}
	_, _ = run.Process.Kill(), run.Wait()
	s.get("/runs/3").has("ended without a result", "wait_file · interrupted", "To resume pkgrun")
	s.get("/").has("Failures .* gate #3 interrupted .* Packages")
	s.crawl(func(reply) {})
}

// However long a run is, its pages are short, and lead to all of it.
func TestPagesOfALongRun(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.exits(0, "pkgrun", "long.pkg")
	s := w.serve()
	s.get("/runs/1").has(`say ×410`, `line 410`).lacks(`line 300`)
	var all strings.Builder
	s.crawl(func(r reply) {
		if all.WriteString(r.text() + " "); len(r.body) > 100<<10 {
			t.Errorf("%s has %d bytes", r.about, len(r.body))
		}
	})
	for _, want := range []string{"line 1 ", "line 200 ", "line 201 ", "[410] 1 1 succeeded"} {
		if !strings.Contains(all.String(), want) {
			t.Errorf("no page has %q", want)
		}
	}
}

func TestPagesNameWorkers(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	w.env = append(w.env, "HOME="+w.folder)
	queue := provideCluster(t, func(name, value string) { w.env = append(w.env, name+"="+value) }, t.Cleanup)
	w.write("sent.pkg", "package sent\nforeach each: i in 1..2 {\n  queue = \""+queue+"\"\n  task say: log { message = \"hello\" }\n}\n")
	w.start("pkgrun", "worker", "--queue", queue, "--temporal", clitest.Temporal(t), "--name", "<ash>")
	w.exits(0, "pkgrun", "sent.pkg", "--temporal", clitest.Temporal(t))
	s := w.serve()
	s.get("/runs/1").has("say ×2 on <ash>")
	s.get("/runs/1/step?path=each/say").has("Process Worker Result", "1 1 <ash> succeeded")
}
