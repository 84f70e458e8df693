package ui

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	"pkgflow/cmd/internal/console"
)

//go:embed templates
var templateFiles embed.FS

// templates are parsed on first use, so that a run does not pay for them.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"ago": ago, "brief": console.Brief, "grouped": console.Grouped, "moment": moment, "noted": console.Noted, "percent": percent, "size": size, "text": visible,
		"counted": console.Counted, "link": link, "packageLink": packageLink, "stepLink": stepLink, "sourceLink": sourceLink, "short": short,
		"took": took, "base": filepath.Base,
	}).ParseFS(templateFiles, "templates/*.html"))
})

// page is the answer to a request: a template with its data, or a Redirect.
type page struct {
	Template, Title string
	// Tab is the part of the site that it belongs to.
	Tab string
	// Refresh is the seconds between its refreshes, if it is live.
	Refresh int
	// Query fills the search box.
	Query    string
	Body     any
	Status   int
	Redirect string
}

// The values of page.Refresh.
const (
	whileRunning = 1
	whileIdle    = 15
)

func render(w http.ResponseWriter, p page) error {
	var out bytes.Buffer
	err := templates().ExecuteTemplate(&out, "top", p)
	if err == nil {
		err = templates().ExecuteTemplate(&out, p.Template, p.Body)
	}
	if err != nil {
		http.Error(w, "The page cannot be made: "+err.Error(), http.StatusInternalServerError)
		return err
	}
	out.WriteString("</main></body></html>\n")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(cmp.Or(p.Status, http.StatusOK))
	_, _ = out.WriteTo(w) // the browser has gone
	return nil
}

// link makes an address of a path and pairs of names and values. It leaves out empty values.
func link(path string, pairs ...string) string {
	values := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	return strings.TrimSuffix(path+"?"+values.Encode(), "?")
}

// linkWith is a request's own address, with one value changed.
func linkWith(r *http.Request, name string, value int64) string {
	values := r.URL.Query()
	values.Set(name, fmt.Sprint(value))
	return r.URL.EscapedPath() + "?" + values.Encode()
}

func runLink(lineage int64) string { return fmt.Sprint("/runs/", lineage) }

func stepLink(lineage int64, path string) string { return link(runLink(lineage)+"/step", "path", path) }

func packageLink(name string) string { return "/packages/" + url.PathEscape(name) }

func sourceLink(version, file string, line int) string {
	from := ""
	if line > mostSourceLines {
		from = fmt.Sprint((line - 1) / mostSourceLines * mostSourceLines)
	}
	return fmt.Sprintf("%s#L%d", link("/versions/"+url.PathEscape(version), "file", file, "after", from), line)
}
