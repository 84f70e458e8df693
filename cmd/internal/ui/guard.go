package ui

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
)

const (
	mostBodyBytes = 256 << 10

	contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// guard lets through only requests that name this server, come from its own pages if they write,
// and have the token if there is one.
func (s *Server) guard(site http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /assets/", serveAssets())
	if s.Token != "" {
		mux.HandleFunc("POST /sign-in", s.signIn)
		site = s.requireToken(site)
	}
	mux.Handle("/", site)
	checked := http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, mostBodyBytes))
	names := s.options.Hosts
	if machine, err := os.Hostname(); err == nil && s.Public {
		names = append(names, machine)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if host := (&url.URL{Host: r.Host}).Hostname(); !s.answersTo(host, names) {
			http.Error(w, fmt.Sprintf("This page does not answer to the name %q. If it should, give pkgrun ui that name with --host.", host),
				http.StatusMisdirectedRequest)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), requestTime)
		defer cancel()
		checked.ServeHTTP(w, r.WithContext(ctx))
	})
}

// answersTo refuses a name that another site could have pointed at this address. Any port will do,
// since a tunnel changes it.
func (s *Server) answersTo(host string, names []string) bool {
	if address, err := netip.ParseAddr(host); err == nil && (s.Public || address.IsLoopback()) {
		return true
	}
	same := func(name string) bool { return strings.EqualFold(name, host) }
	return same("localhost") || slices.ContainsFunc(names, same)
}

// pass is what the cookie holds in the token's place. Passes are compared, so that the time taken
// tells nothing of the token, not even its length.
func pass(token string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("pkgrun ui"))
	return hex.EncodeToString(mac.Sum(nil))
}

func (s *Server) admits(given string) bool { return hmac.Equal([]byte(given), []byte(pass(s.Token))) }

// cookieName has the port, since a browser shares cookies among the ports of a host.
func (s *Server) cookieName() string {
	return fmt.Sprintf("pkgflow_%d", s.listener.Addr().(*net.TCPAddr).Port)
}

func (s *Server) requireToken(site http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		cookie, err := r.Cookie(s.cookieName())
		switch {
		case strings.EqualFold(scheme, "Bearer") && s.admits(pass(token)), err == nil && s.admits(cookie.Value):
			site.ServeHTTP(w, r)
		case r.Method == http.MethodGet:
			askForToken(w, signInPage{Next: r.URL.RequestURI()})
		default:
			askForToken(w, signInPage{Next: "/"})
		}
	})
}

type signInPage struct {
	Next  string
	Wrong bool
}

func askForToken(w http.ResponseWriter, p signInPage) {
	w.Header().Set("WWW-Authenticate", `Bearer realm="pkgrun ui"`)
	_ = render(w, page{Template: "sign-in", Title: "Sign in", Status: http.StatusUnauthorized, Body: p}) // it has told the visitor
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	next := localAddress(r.PostFormValue("next"))
	if !s.admits(pass(strings.TrimSpace(r.PostFormValue("token")))) {
		askForToken(w, signInPage{Next: next, Wrong: true})
		return
	}
	// Lax lets a link in a mail open a run. It sends no cookie with another site's writes.
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(), Value: pass(s.Token), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https:"),
	})
	http.Redirect(w, r, next, http.StatusSeeOther)
}

// localAddress keeps a redirect on this site. Browsers read a backslash as a slash.
func localAddress(address string) string {
	if _, err := url.Parse(address); err != nil || !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.Contains(address, `\`) {
		return "/"
	}
	return address
}
