package filetasks

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/stdlib/internal/mistake"
)

type waitProperties struct {
	Path    spec.Path     `doc:"The file or, with a pattern, the folder to look in."`
	Pattern *string       `doc:"Waits for any file of the folder that matches, as in \"*.csv\"."`
	Settle  time.Duration `default:"5s" doc:"How long the file's size and time must have been seen to stay the same."`
	Poll    time.Duration `default:"1s" doc:"How often to look."`
	Into    spec.Variable `is:"optional" doc:"A path variable that takes the file's path."`
}

func (t *waitProperties) mistakes(known knowledge) mistake.List {
	found := patternMistakes(t.Pattern, known)
	if known.Known("poll") && t.Poll < time.Millisecond {
		found.Addf("poll", `give at least "1ms"`, "the task would look without a pause")
	}
	if into := t.Into.Type; t.Into.Ref.Name != "" && into.Kind != types.Path && (into.Kind != types.String || into.Length > 0) {
		found.Addf("into", "declare it as a path", "%s is of type %s, which cannot hold a path", t.Into.Ref.Name, into)
	}
	return found
}

// Validate tells later steps that the file may yet come.
func (t *waitProperties) Validate(v plugin.Validation) error {
	v.Makes(plugin.FilesAt(t.Path))
	return nil
}

// sighting is a file as it has looked since some time.
type sighting struct {
	size            int64
	modified, since time.Time
}

func (t *waitProperties) run(c plugin.TaskContext) error {
	var seen map[string]sighting
	for first := true; ; first = false {
		found, now, err := t.look(c, seen)
		if err != nil {
			return err
		}
		if seen = now; found != "" {
			if t.Into.Ref.Name != "" {
				c.Assign(t.Into.Ref, types.Value{Str: found})
			}
			return nil
		}
		if first && len(seen) == 0 {
			c.Log(event.Info, "waiting for "+t.wanted(c))
		}
		select {
		case <-c.Done():
			return context.Cause(c)
		case <-time.After(t.Poll):
		}
	}
}

func (t *waitProperties) wanted(c plugin.Context) string {
	if t.Pattern == nil {
		return c.Show(t.Path)
	}
	return *t.Pattern + " in " + c.Show(t.Path)
}

// look returns the first file by name that has settled, or else how the files look now.
func (t *waitProperties) look(c plugin.Context, before map[string]sighting) (settled string, now map[string]sighting, _ error) {
	if t.Pattern == nil && isFolder(string(t.Path)) {
		return "", nil, plugin.Errorf(codeFile, `%s is a folder; add a pattern, such as "*", to wait for a file in it`, c.Show(t.Path))
	}
	items, err := (&selection{t.Path, t.Pattern}).list(c)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", nil, err
	}
	now = map[string]sighting{}
	for _, it := range items {
		info, err := os.Stat(it.path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
			continue
		}
		if err != nil {
			return "", nil, err
		}
		s, known := before[it.path]
		if !known || s.size != info.Size() || !s.modified.Equal(info.ModTime()) {
			s = sighting{info.Size(), info.ModTime(), time.Now()}
		}
		if now[it.path] = s; time.Since(s.since) >= t.Settle {
			return it.path, now, nil
		}
	}
	return "", now, nil
}
