package cmd_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"

	"pkgflow/cmd/internal/clitest"
)

// browser is a headless Chromium, driven through chromedriver's WebDriver protocol.
type browser struct {
	t       *testing.T
	session string // its URL
}

type object = map[string]any

func startBrowser(t *testing.T) *browser {
	chromium, driver := clitest.Need(t, "chromium"), exec.Command(clitest.Need(t, "chromedriver"), "--port=0")
	// Not t.TempDir: Chromium needs a short path for a socket, and may still write as it ends.
	home, err := os.MkdirTemp("", "browser")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	driver.Env = append(os.Environ(), "HOME="+home, "TMPDIR="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home)
	port := startAndFind(t, driver, `started successfully on port (\d+)`)[1]
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--window-size=1280,1262",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	b := &browser{t, "http://127.0.0.1:" + port + "/session"}
	b.session += "/" + ask[struct{ SessionID string }](b, "", object{"capabilities": object{"alwaysMatch": object{
		"goog:chromeOptions": object{"binary": chromium, "args": flags},
		"goog:loggingPrefs":  object{"browser": "ALL", "performance": "ALL"},
		"timeouts":           object{"implicit": patience.Milliseconds()},
	}}}).SessionID
	t.Cleanup(func() { b.send(http.MethodDelete, "", object{}) })
	return b
}

// patience bounds each wait. Only a failing test takes that long.
const patience = 30 * time.Second

// startForTest starts a program that the test's end kills.
func startForTest(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
}

// startAndFind also waits for a match in its output.
func startAndFind(t *testing.T, cmd *exec.Cmd, pattern string) (submatches []string) {
	t.Helper()
	output, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	startForTest(t, cmd)
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	wanted, printed := regexp.MustCompile(pattern), ""
	for lines := bufio.NewScanner(output); lines.Scan(); {
		printed += lines.Text() + "\n"
		if found := wanted.FindStringSubmatch(printed); found != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return found
		}
	}
	t.Fatalf("%s did not print %s:\n%s", cmd, pattern, printed)
	return nil
}

func (b *browser) send(method, path string, body object) json.RawMessage {
	b.t.Helper()
	encoded, _ := json.Marshal(body)
	request, _ := http.NewRequest(method, b.session+path, bytes.NewReader(encoded))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct{ Value json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || response.StatusCode != http.StatusOK {
		b.t.Fatalf("%s %s: %v %.400s", path, encoded, err, reply.Value)
	}
	return reply.Value
}

func ask[T any](b *browser, path string, body object) (value T) {
	b.t.Helper()
	if err := json.Unmarshal(b.send(http.MethodPost, path, body), &value); err != nil {
		b.t.Fatal(err)
	}
	return value
}

func (b *browser) open(url string) {
	b.t.Helper()
	b.send(http.MethodPost, "/url", object{"url": url})
}

// element waits for the first match of a CSS selector or, if it starts with a slash, of an XPath.
func (b *browser) element(selector string) string {
	b.t.Helper()
	using := "css selector"
	if strings.HasPrefix(selector, "/") {
		using = "xpath"
	}
	return "/element/" + ask[map[string]string](b, "/element", object{"using": using, "value": selector})[elementKey]
}

// elementKey is the standard's name for an element's id.
const elementKey = "element-6066-11e4-a52e-4f735466cecf"

func (b *browser) click(selector string) {
	b.t.Helper()
	element := b.element(selector)
	// WebDriver would scroll it to the edge, where the page's header may cover it.
	b.eval("arguments[0].scrollIntoView({block: 'center'})", object{elementKey: path.Base(element)})
	b.send(http.MethodPost, element+"/click", object{})
}

const enterKey = "\uE007"

func (b *browser) typeInto(selector, keys string) {
	b.t.Helper()
	b.send(http.MethodPost, b.element(selector)+"/value", object{"text": keys})
}

// eval returns the value of a JavaScript expression, as text.
func (b *browser) eval(expression string, arguments ...object) string {
	b.t.Helper()
	return ask[string](b, "/execute/sync", object{"script": "return Promise.resolve(" + expression + ").then(String)", "args": append([]object{}, arguments...)})
}

// expect waits until the value of an expression contains a text.
func (b *browser) expect(expression, want string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		got := b.eval(expression)
		if strings.Contains(got, want) {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("at %s, %s lacks %q:\n%s", b.eval("location"), expression, want, got)
		}
	}
}

// shows waits until the matches of a selector hold a text.
func (b *browser) shows(selector, want string) {
	b.t.Helper()
	b.expect("[...document.querySelectorAll(`"+selector+"`)].map(e => e.textContent).join(' ').replace(/\\s+/g, ' ')", want)
}

func (b *browser) devTools(command string, params object) json.RawMessage {
	b.t.Helper()
	return b.send(http.MethodPost, "/goog/cdp/execute", object{"cmd": command, "params": params})
}

type logEntry struct{ Level, Message string }

// keptTo fails the test if the console has anything, or if a page asked for anything outside an origin.
func (b *browser) keptTo(origin string) {
	b.t.Helper()
	for _, entry := range ask[[]logEntry](b, "/se/log", object{"type": "browser"}) {
		b.t.Errorf("the console has: %s %s", entry.Level, entry.Message)
	}
	requests := 0
	for _, entry := range ask[[]logEntry](b, "/se/log", object{"type": "performance"}) {
		var logged struct {
			Message struct {
				Method string
				Params struct{ Request struct{ URL string } }
			}
		}
		if json.Unmarshal([]byte(entry.Message), &logged) != nil || logged.Message.Method != "Network.requestWillBeSent" {
			continue
		}
		// The browser's own controls, such as a date's, have their icons in data: addresses.
		if url := logged.Message.Params.Request.URL; strings.HasPrefix(url, origin) {
			requests++
		} else if !strings.HasPrefix(url, "data:") {
			b.t.Errorf("a page asked for %s", url)
		}
	}
	if requests == 0 {
		b.t.Error("the browser logged no request")
	}
}
