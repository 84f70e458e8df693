package cmd_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// serveHTTP takes the option tls. The query tells it how to answer.
func serveHTTP(ts *testscript.TestScript, listener net.Listener, options []string) {
	if slices.Contains(options, "tls") {
		listener = tls.NewListener(listener, serverTLS(ts))
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/echo", echoRequest)
	mux.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.URL.Query().Get("to"), queryInt(r, "status"))
	})
	mux.HandleFunc("/repeat", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, strings.Repeat("7", queryInt(r, "count"))+"\n")
	})
	mux.HandleFunc("/latin1", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset="+r.URL.Query().Get("as"))
		_, _ = io.WriteString(w, "Z\xfcrich")
	})
	mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "only this")
	})
	mux.HandleFunc("/stall", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "only this")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	server := &http.Server{Handler: mux, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
}

func queryInt(r *http.Request, name string) int {
	n, _ := strconv.Atoi(r.URL.Query().Get(name))
	return n
}

func echoRequest(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.WriteHeader(max(queryInt(r, "status"), http.StatusOK))
	fmt.Fprintf(w, "%s%s %s\n", strings.Repeat(".", queryInt(r, "pad")), r.Method, r.URL.RawQuery)
	for _, name := range []string{"Authorization", "X-Key", "Referer", "Content-Type"} {
		if value := r.Header.Get(name); value != "" {
			fmt.Fprintf(w, "%s: %s\n", name, value)
		}
	}
	_, _ = w.Write(body)
}
