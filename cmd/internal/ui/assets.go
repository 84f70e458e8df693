package ui

import (
	"embed"
	"io"
	"net/http"
	"strings"

	"pkgflow/cmd/internal/picture"
)

//go:embed assets
var assets embed.FS

func serveAssets() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, assets, "assets/"+r.PathValue("name"))
	})
	mux.HandleFunc("/assets/picture.css", func(w http.ResponseWriter, _ *http.Request) {
		blank, _ := (&picture.Picture{Root: &picture.Node{}}).SVG() // one box always has a layout
		_, sheet := splitStyle(blank)
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, sheet) // the browser has gone
	})
	return mux
}

// splitStyle takes the style element out of a picture, since the content policy allows none inline.
func splitStyle(svg string) (bare, sheet string) {
	before, rest, _ := strings.Cut(svg, "<style>")
	sheet, after, _ := strings.Cut(rest, "</style>")
	return before + after, sheet
}
