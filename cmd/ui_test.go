package cmd_test

import (
	"cmp"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// workplace is a folder with the files of testdata/ui/site.txtar, and a state store of its own.
type workplace struct {
	t      *testing.T
	folder string
	env    []string
}

func newWorkplace(t *testing.T) *workplace {
	w := &workplace{t: t, folder: t.TempDir()}
	w.env = []string{"PATH=" + os.Getenv("PATH"), "PKG_STATE=" + filepath.Join(w.folder, ".state"), "GORACE=atexit_sleep_ms=0"}
	if err := txtar.Write(txtar.Parse([]byte(readFile(t, "../testdata/ui/site.txtar"))), w.folder); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *workplace) command(words ...string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = w.folder, w.env
	return cmd
}

func (w *workplace) start(words ...string) *exec.Cmd {
	w.t.Helper()
	cmd := w.command(words...)
	startForTest(w.t, cmd)
	return cmd
}

func (w *workplace) exits(code int, words ...string) string {
	w.t.Helper()
	cmd := w.command(words...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		w.t.Fatalf("%s: %v, want the exit code %d\n%s", cmd, err, code, output)
	}
	return string(output)
}

func (w *workplace) write(name, text string) {
	w.t.Helper()
	if err := os.WriteFile(filepath.Join(w.folder, name), []byte(text), 0o666); err != nil {
		w.t.Fatal(err)
	}
}

func (w *workplace) replace(name, old, new string) {
	w.t.Helper()
	w.write(name, strings.Replace(readFile(w.t, filepath.Join(w.folder, name)), old, new, 1))
}

// site is a running `pkgrun ui`. Whatever it listens on, it is reached over loopback.
type site struct {
	t             *testing.T
	cmd           *exec.Cmd
	origin, token string
}

func (w *workplace) serve(flags ...string) *site {
	w.t.Helper()
	cmd := w.command(append([]string{"pkgrun", "ui", "--listen", "127.0.0.1:0"}, flags...)...)
	found := startAndFind(w.t, cmd, `(?:Token: (\S+)\n)?Serving http://\S+:(\d+)/\n`)
	return &site{w.t, cmd, "http://127.0.0.1:" + found[2], found[1]}
}

type reply struct {
	t      *testing.T
	about  string
	status int
	header http.Header
	body   string
}

// request posts a form if there is one. The headers are pairs of a name and a value.
func (s *site) request(path string, form url.Values, headers ...string) reply {
	s.t.Helper()
	method := http.MethodGet
	if form != nil {
		method, headers = http.MethodPost, append(headers, "Content-Type", "application/x-www-form-urlencoded")
	}
	request, err := http.NewRequest(method, s.origin+path, strings.NewReader(form.Encode()))
	if err != nil {
		s.t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := new(http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return reply{s.t, method + " " + path + " " + strings.Join(headers, " "), response.StatusCode, response.Header, string(body)}
}

func (s *site) get(path string) reply {
	s.t.Helper()
	return s.request(path, nil).is(http.StatusOK)
}

func (r reply) is(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Errorf("%.200s has the status %d, want %d: %.500s", r.about, r.status, status, r.text())
	}
	return r
}

var (
	inlineTag = regexp.MustCompile(`</?(a|b|span|code)\b[^>]*>`)
	anyTag    = regexp.MustCompile(`<[^>]*>`)
	address   = regexp.MustCompile(`href="(/[^"]*)"`)
)

// text is what a visitor reads, on one line.
func (r reply) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(inlineTag.ReplaceAllString(r.body, ""), " "))), " ")
}

// has insists on a match of each pattern in the text.
func (r reply) has(patterns ...string) reply {
	r.t.Helper()
	for _, pattern := range patterns {
		if text := r.text(); !regexp.MustCompile(pattern).MatchString(text) {
			r.t.Errorf("%s lacks %s:\n%.4000s", r.about, pattern, text)
		}
	}
	return r
}

func (r reply) lacks(pattern string) reply {
	r.t.Helper()
	if found := regexp.MustCompile(pattern).FindString(r.text()); found != "" {
		r.t.Errorf("%s has %q", r.about, found)
	}
	return r
}

// link returns the address of the first link with a text.
func (r reply) link(text string) string {
	r.t.Helper()
	found := regexp.MustCompile(`href="(/[^"]*)"[^>]*>` + regexp.QuoteMeta(text) + `<`).FindStringSubmatch(r.body)
	if found == nil {
		r.t.Fatalf("%s has no link %q:\n%.4000s", r.about, text, r.text())
	}
	return pathOf(found[1])
}

func pathOf(href string) string {
	path, _, _ := strings.Cut(html.UnescapeString(href), "#")
	return path
}

func (r reply) leadsTo(path string) reply {
	r.t.Helper()
	if got := r.is(http.StatusSeeOther).header.Get("Location"); got != path {
		r.t.Errorf("%s leads to %q, want %q", r.about, got, path)
	}
	return r
}

// crawl follows every link, and shows each page to visit.
func (s *site) crawl(visit func(reply)) {
	seen := map[string]bool{"/": true}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		r := s.request(queue[0], nil)
		if r.status != http.StatusSeeOther {
			visit(r.is(http.StatusOK))
		}
		for _, found := range address.FindAllStringSubmatch(r.body, -1) {
			if path := pathOf(found[1]); !seen[path] && !strings.HasPrefix(path, "/assets/") {
				seen[path], queue = true, append(queue, path)
			}
		}
	}
}
