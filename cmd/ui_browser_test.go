package cmd_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const markup = "<img src=x onerror=alert(1)>"

// hundredSteps is a package of ten chains of ten steps, of which one fails.
func hundredSteps() string {
	var text strings.Builder
	text.WriteString("package hundred\n")
	for i := range 100 {
		kind, after := "log", ""
		if i == 76 {
			kind = "fail"
		}
		if i%10 > 0 {
			after = fmt.Sprintf("after step_%d", i-1)
		}
		fmt.Fprintf(&text, "task step_%d: %s {\n  %s\n  message = \"at step %[1]d\"\n}\n", i, kind, after)
	}
	return text.String()
}

// TestPageInBrowser also saves pictures of the pages, light and dark, in the folder that PKG_SCREENSHOTS names.
func TestPageInBrowser(t *testing.T) {
	t.Parallel()
	b, w := startBrowser(t), newWorkplace(t)
	w.write("hundred.pkg", hundredSteps())
	w.exits(0, "pkgrun", "nightly.pkg")
	w.exits(1, "pkgrun", "markup.pkg")
	w.exits(1, "pkgrun", "hundred.pkg")
	w.replace("sales.pkg", "rows * 4", "rows * 10")
	w.write("sales.csv", "id,customer,qty,price\n"+strings.Repeat("1,1,2,9.50\n", 18_340)+strings.Repeat("2,7,1,3.00\n", 2_417))
	w.exits(1, "pkgrun", "sales.pkg")
	w.env = append(w.env, "PKG_UI_TOKEN="+chosenToken)
	s := w.serve()

	b.open(s.origin + "/packages")
	b.capture(w, "sign-in")
	b.send(http.MethodPost, "/se/log", object{"type": "browser"}) // it has the status 401
	b.typeInto("[name=token]", chosenToken+enterKey)
	b.shows("h1", "Packages")
	b.click("nav a")
	b.capture(w, "runs")

	// From the first page to the failing line.
	b.click("#failures tbody a")
	b.shows(".blamed", "task check: fail { ✕2417 orders are of unknown customers")
	b.expect(`getComputedStyle(document.querySelector(".node.state-failed .outline")).stroke`, "rgb(229, 72, 77)")
	b.capture(w, "run")
	b.click(".trouble a.mono")
	b.shows("tr:target", "task check: fail")
	b.capture(w, "source")
	b.click(`//a[.="Changes"]`)
	b.shows(".added", "rows * 10")
	b.capture(w, "diff")
	b.click(`//a[.="sales"]`)
	b.capture(w, "package")

	// From a row's lineage number to its files, by keyboard; and from a box to its step.
	b.typeInto("body", "/")
	b.typeInto(":focus", "1"+enterKey)
	b.shows("#datasets", "sales.csv")
	b.capture(w, "children")
	b.click(`.component[data-component=known] .title`)
	b.shows("h1", "night/sales/load")
	b.capture(w, "step")

	// From the first page to what feeds a column, and its description.
	b.click(`//nav/a[.="Data"]`)
	b.capture(w, "data")
	b.click(`//a[.="amount"]`)
	b.shows(".upstream", "sales.csv.price")
	b.typeInto("[name=description]", "\n</textarea>"+markup)
	b.click(".primary")
	b.shows("[role=status]", "Saved")
	b.expect(`document.querySelector("textarea").value`, "\n</textarea>"+markup)
	b.capture(w, "column")
	b.click(`//span/a[.="sale"]`)
	b.shows("tbody", "</textarea>"+markup)
	b.capture(w, "table")

	for _, path := range []string{"/runs/2", "/runs/2/log", "/data", "/search?q=onerror"} {
		b.open(s.origin + path)
		b.shows("main", markup)
		b.expect(`document.querySelector("main img")`, "null")
	}
	b.capture(w, "search")

	b.open(s.origin + "/runs/3")
	b.capture(w, "hundred")
	const overflows = `(view => view.scrollWidth > view.clientWidth || view.scrollHeight > view.clientHeight)(document.querySelector(".view"))`
	b.click("[data-zoom=actual]")
	b.expect(overflows, "true")
	b.click("[data-zoom=fit]")
	b.expect(overflows, "false")

	b.watchLive(w, s)
	b.keptTo(s.origin + "/")
}

// watchLive sees a run end without a reload, and without a change to what the visitor was doing.
func (b *browser) watchLive(w *workplace, s *site) {
	w.start("pkgrun", "gate.pkg")
	b.expect(`fetch("/").then(reply => reply.text())`, `href="/runs/5"`)
	b.open(s.origin + "/runs/5")
	b.shows(".node.state-running", "wait")
	b.click("[data-zoom=in]")
	b.typeInto("#search", "half typed")
	const doing = `[document.activeElement.value, scrollY, document.querySelector(".view svg").style.width, window.kept]`
	b.eval(`window.kept = (document.body.style.minHeight = "300vh", scrollTo(0, 60), "kept")`)
	before := b.eval(doing)
	w.write("open", "")
	b.shows("main > header", "succeeded")
	b.shows("#log", "the gate has opened")
	b.shows(".node.state-succeeded", "done")
	b.expect(`document.querySelector("main").dataset.refresh`, "undefined")
	if after := b.eval(doing); after != before || !strings.HasPrefix(after, "half typed,60,") {
		b.t.Errorf("typing, scroll and zoom were %s, and are %s", before, after)
	}
}

// capture saves the page with stand-ins for this machine's folder, user and host.
func (b *browser) capture(w *workplace, name string) {
	folder := os.Getenv("PKG_SCREENSHOTS")
	if folder == "" {
		return
	}
	b.eval(fmt.Sprintf(`(texts => {
		while (texts.nextNode()) texts.currentNode.data = texts.currentNode.data.replaceAll(%q, "/srv/etl");
		document.getElementById("run-by")?.replaceChildren("etl on batch-1");
	})(document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT))`, w.folder))
	b.devTools("Emulation.setScrollbarsHidden", object{"hidden": true})
	defer b.devTools("Emulation.setScrollbarsHidden", object{"hidden": false})
	for _, scheme := range []string{"dark", "light"} {
		b.devTools("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}})
		var png struct{ Data []byte }
		err := json.Unmarshal(b.devTools("Page.captureScreenshot", object{"captureBeyondViewport": false}), &png)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name+"-"+scheme+".png"), png.Data, 0o666)
		}
		if err != nil {
			b.t.Fatal(err)
		}
	}
}
