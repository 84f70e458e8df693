package journal

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Edited returns the paths of the finished steps whose hashes are no longer what they were.
// A step that is also to run again, as in another iteration, may be edited. The file given
// to hashOf is "" for the package that was started.
func (j *Journal) Edited(hashOf func(file, path string) string) []string {
	j.lock.RLock()
	defer j.lock.RUnlock()
	type place struct{ file, path string }
	open, edited := map[place]bool{}, map[place]string{}
	var visit func(n *Node, at place, shown string, inUnit bool)
	visit = func(n *Node, at place, shown string, inUnit bool) {
		switch {
		case n.name == calledName:
			at = place{file: n.record.File}
		case !n.isIteration():
			at.path, shown = strings.TrimPrefix(at.path+"/"+n.name, "/"), strings.TrimPrefix(shown+"/"+n.name, "/")
		}
		switch r := &n.record; {
		case r.Hash == "":
		case r.Result == "", inUnit:
			open[at] = true
		case r.Hash != hashOf(at.file, at.path):
			// Of the calls to one package, the first by name speaks for all.
			edited[at] = min(shown, cmp.Or(edited[at], shown))
		}
		for _, c := range n.children {
			visit(c, at, shown, inUnit || n.record.Unit && n.record.Result == "")
		}
	}
	visit(j.root, place{}, "", false)
	maps.DeleteFunc(edited, func(at place, _ string) bool { return open[at] })
	// A container is named only if nothing in it is.
	paths := slices.Compact(slices.Sorted(maps.Values(edited)))
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.ContainsFunc(paths, func(other string) bool { return strings.HasPrefix(other, path+"/") })
	})
}
