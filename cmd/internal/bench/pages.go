package main

import (
	"bufio"
	"errors"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

var link = regexp.MustCompile(`href="(/[^"]*)`)

// timePages follows the web page's links, to one page of each shape, and gives figures for the slowest.
func (b *bench) timePages(state string) (figures string, err error) {
	server := exec.Command(b.Pkgrun, "ui", "--listen", "127.0.0.1:0", "--state", state)
	out, err := server.StdoutPipe()
	if err = errors.Join(err, server.Start()); err != nil {
		return "", err
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	greeting, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("pkgrun ui did not start: %w", err)
	}
	site := strings.TrimRight(strings.TrimPrefix(greeting, "Serving "), "/\n")
	// No link leads to what is typed into a form.
	pending := []string{"/", "/search?q=sales", "/search?q=nothing", "/search?q=50001", "/?result=cancelled", "/?package=nightly_7&result=failed&to=2001-01-01"}
	seen := map[string]bool{}
	var slowest, slowestFirst float64
	visited := 0
	for ; len(pending) > 0; pending, visited = pending[1:], visited+1 {
		seconds, body := make([]float64, b.Runs), ""
		for i := range seconds {
			if seconds[i], body, err = fetch(site + pending[0]); err != nil {
				return "", err
			}
		}
		slowest, slowestFirst = max(slowest, median(seconds)), max(slowestFirst, seconds[0])
		for _, found := range link.FindAllStringSubmatch(body, -1) {
			if next, _, _ := strings.Cut(html.UnescapeString(found[1]), "#"); !seen[shapeOf(next)] {
				seen[shapeOf(next)], pending = true, append(pending, next)
			}
		}
	}
	return fmt.Sprintf("pages=%d slowest_page_milliseconds=%.0f slowest_first_visit_milliseconds=%.0f", visited, 1000*slowest, 1000*slowestFirst), nil
}

// shapeOf leaves out of an address what names one run, package or version, and the values of its query.
func shapeOf(address string) string {
	path, query, _ := strings.Cut(address, "?")
	parts := strings.Split(path, "/")
	if len(parts) > 2 {
		parts[2] = "*"
	}
	values, _ := url.ParseQuery(query) // what it can read is enough
	return fmt.Sprint(parts, slices.Sorted(maps.Keys(values)))
}

func fetch(address string) (seconds float64, body string, err error) {
	start := time.Now()
	response, err := http.Get(address)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", address, response.Status)
	}
	return time.Since(start).Seconds(), string(text), err
}
