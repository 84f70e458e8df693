package cmd_test

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"
)

const (
	chosenToken = "a-token-for-this-test"
	describe    = "/data/entry?database=d&table=t"
)

func TestPageOnLoopback(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	s := w.serve()
	first := s.get("/").has("Nothing has run yet")
	if policy := first.header.Get("Content-Security-Policy"); s.token != "" || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the token is %q and the policy %q", s.token, policy)
	}
	for _, host := range []string{"localhost", "LOCALHOST:9", "127.0.0.1:9", "[::1]:9"} {
		s.request("/", nil, "Host", host).is(http.StatusOK)
	}
	for _, host := range []string{"other.test", "localhost.other.test", "127.0.0.1.other.test:80", "192.0.2.1"} {
		for _, path := range []string{"/", "/assets/page.js", "/none"} {
			s.request(path, nil, "Host", host).is(http.StatusMisdirectedRequest).has("--host")
		}
	}
	form := url.Values{"description": {"forged"}}
	for _, header := range [][]string{
		{"Origin", "http://other.test"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:9"},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		s.request(describe, form, header...).is(http.StatusForbidden)
	}
	s.request(describe, url.Values{"description": {strings.Repeat("x", 260<<10)}}).is(http.StatusRequestEntityTooLarge)
	s.request("/", nil, "X-Long", strings.Repeat("x", 40<<10)).is(http.StatusRequestHeaderFieldsTooLarge)
	s.request("/", form).is(http.StatusMethodNotAllowed)
	for _, path := range []string{"/?before=x", "/?result=fine", "/?from=today", "/packages?after=-1", "/search?q=%00", "/runs/%ff", "/?a=%"} {
		s.request(path, nil).is(http.StatusBadRequest)
	}
	for _, path := range []string{"/none", "/runs/1", "/runs/99999999999999999999", "/runs/x/log", "/packages/x", "/versions/x/diff", "/assets/x", describe} {
		s.request(path, nil).is(http.StatusNotFound)
	}
	w.refuses(1, "choose another address", "--listen", strings.TrimPrefix(s.origin, "http://"))
	s.stopsOn(os.Interrupt)
}

func (w *workplace) refuses(code int, want string, flags ...string) {
	w.t.Helper()
	if output := w.exits(code, append([]string{"pkgrun", "ui"}, flags...)...); !strings.Contains(output, want) {
		w.t.Errorf("%q printed %q, want %q", flags, output, want)
	}
}

// stopsOn insists on a clean end, although a visitor has sent half a request.
func (s *site) stopsOn(signal os.Signal) {
	s.t.Helper()
	slow, err := net.Dial("tcp", strings.TrimPrefix(s.origin, "http://"))
	if err == nil {
		defer slow.Close()
		_, err = slow.Write([]byte("GET / HT"))
	}
	if err == nil {
		err = s.cmd.Process.Signal(signal)
	}
	if err == nil {
		err = s.cmd.Wait()
	}
	if err != nil {
		s.t.Errorf("after %v: %v", signal, err)
	}
}

func TestPageWithToken(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	s := w.serve("--listen", "0.0.0.0:0")
	if len(s.token) < 20 {
		t.Fatalf("the drawn token is %q", s.token)
	}
	for _, header := range [][]string{nil, {"Authorization", "Bearer "}, {"Authorization", "Bearer " + s.token[1:]}, {"Authorization", "Basic " + s.token}} {
		for _, path := range []string{"/", "/none", "/search?q=1", "/?token=" + s.token} {
			s.request(path, nil, header...).is(http.StatusUnauthorized).has("Sign in")
		}
		s.request(describe, url.Values{}, header...).is(http.StatusUnauthorized)
	}
	bearer := []string{"Authorization", "Bearer " + s.token}
	s.request("/", nil, bearer...).is(http.StatusOK)
	s.request("/", nil, append(bearer, "Host", "192.0.2.1:80")...).is(http.StatusOK)
	s.request("/", nil, append(bearer, "Host", "other.test")...).is(http.StatusMisdirectedRequest)

	if wrong := s.request("/sign-in", url.Values{"token": {"guess"}}).is(http.StatusUnauthorized).has("not the token"); wrong.header.Get("Set-Cookie") != "" {
		t.Error("a wrong token gets a cookie")
	}
	for _, next := range []string{"//other.test", `/\other.test`, "http://other.test", "/\t/other.test", ""} {
		s.request("/sign-in", url.Values{"token": {s.token}, "next": {next}}).leadsTo("/")
	}
	signedIn := s.request("/sign-in", url.Values{"token": {s.token}, "next": {"/packages?after=1"}}).leadsTo("/packages?after=1")
	cookie, err := http.ParseSetCookie(signedIn.header.Get("Set-Cookie"))
	if err != nil || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || strings.Contains(cookie.Value, s.token) {
		t.Fatalf("the cookie is %v (%v)", cookie, err)
	}
	s.request("/", nil, "Cookie", cookie.Name+"="+cookie.Value).is(http.StatusOK)
	s.request("/", nil, "Cookie", cookie.Name+"=0").is(http.StatusUnauthorized)
	s.request(describe, url.Values{}, "Cookie", cookie.Name+"="+cookie.Value, "Origin", "http://other.test").is(http.StatusForbidden)
	s.stopsOn(syscall.SIGTERM)
}

func TestPageOptions(t *testing.T) {
	t.Parallel()
	w := newWorkplace(t)
	proxied := w.serve("--host", "etl.test")
	proxied.request("/", nil).is(http.StatusUnauthorized)
	proxied.request("/", nil, "Host", "etl.test", "Authorization", "Bearer "+proxied.token).is(http.StatusOK)

	w.write("short", "abc\n")
	w.refuses(6, "the token in short will not do", "--token-file", "short")
	w.refuses(6, "name a file that holds the token", "--token-file", "none")
	w.refuses(6, "give a host and a port", "--listen", "8470")
	w.refuses(6, "without a scheme or a port", "--host", "https://etl.test")

	w.env = append(w.env, "PKG_UI_TOKEN="+chosenToken)
	w.write("token", "from-a-file-"+chosenToken+"\n")
	for token, s := range map[string]*site{chosenToken: w.serve(), "from-a-file-" + chosenToken: w.serve("--token-file", "token")} {
		s.request("/", nil).is(http.StatusUnauthorized)
		s.request("/", nil, "Authorization", "Bearer "+token).is(http.StatusOK)
		if s.token != "" {
			t.Errorf("a chosen token is printed: %s", s.token)
		}
	}
}
