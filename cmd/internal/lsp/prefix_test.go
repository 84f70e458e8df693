package lsp

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pkgflow/runtime/plugin"
	"pkgflow/stdlib"
)

// TestEveryPrefix types each example a character at a time. Its messages go to dispatch, below the recover.
func TestEveryPrefix(t *testing.T) {
	paths, _ := filepath.Glob("../../../packages/*/*.pkg")
	registry, err := plugin.NewRegistry(stdlib.Extensions()...)
	if len(paths) == 0 || err != nil {
		t.Fatal("no examples, or no registry:", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var log strings.Builder
			s, whole := newServer(registry.Catalog(), io.Discard, &log), string(data)
			s.initialized = true
			for i := range whole + " " {
				text, uri := whole[:i], s.uriOf(absolute(path))
				methods := []string{"completion", "hover", "signatureHelp", "definition", "prepareRename"}
				if i%5 == 0 { // these check the file again, or the whole folder
					methods = append(methods, "codeAction")
				}
				if i%61 == 0 {
					methods = append(methods, "references", "rename", "documentSymbol", "formatting")
				}
				end := position{strings.Count(text, "\n"), len(text)}
				opening, _ := json.Marshal(object{"textDocument": object{"uri": uri, "text": text}})
				asking, _ := json.Marshal(object{"textDocument": object{"uri": uri}, "position": end, "range": textRange{End: end}, "newName": "other"})
				_, _ = s.dispatch(message{Method: "textDocument/didOpen", Params: opening})
				for _, method := range methods {
					_, err := s.dispatch(message{Method: "textDocument/" + method, Params: asking})
					if err != nil && !strings.HasSuffix(method, "ename") || log.Len() > 0 {
						t.Fatalf("%s after %q: %v %s", method, text, err, &log)
					}
				}
			}
		})
	}
}
