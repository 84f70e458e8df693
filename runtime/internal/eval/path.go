package eval

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

// makesPaths reports whether a conversion turns a string, at any depth, into a path.
func makesPaths(from, to types.Type) bool {
	switch {
	case from.Kind == types.List && to.Kind == types.List:
		return makesPaths(*from.Elem, *to.Elem)
	case from.Kind == types.Record && to.Kind == types.Record:
		return slices.ContainsFunc(to.Fields, func(f types.Column) bool { return makesPaths(fieldType(from, f.Name), f.Type) })
	}
	return from.Kind == types.String && to.Kind == types.Path
}

func fieldType(record types.Type, name string) types.Type {
	if i := types.Index(record.Fields, name); i >= 0 {
		return record.Fields[i].Type
	}
	return types.Of(types.Null)
}

// resolver converts, and then makes the new paths absolute.
type resolver struct {
	folder  string
	from    types.Type
	convert plugin.Kernel
	joined  []byte
}

func (r *resolver) compute(out *vec.Vector, args []*vec.Vector, rows []int32, faults *vec.Faults) {
	r.convert(out, args, rows, faults)
	for _, i := range rows {
		var err error
		switch start := len(out.Text); {
		case out.IsNull(i): // as are the cells that the converter refused
		case out.Type.Kind == types.Path:
			out.Text, err = r.appendPath(out.Text, out.Strs[i])
			out.SetTail(i, start)
		default:
			out.Items[i], err = r.resolveItems(out.Items[i], r.from, out.Type)
		}
		if err != nil {
			faults.Add(i, vec.CodeConversion, err.Error())
		}
	}
}

func (r *resolver) resolveItems(items []types.Value, from, to types.Type) (_ []types.Value, err error) {
	items = slices.Clone(items)
	for k := 0; k < len(items) && err == nil; k++ {
		var itemFrom, itemTo types.Type
		if to.Kind == types.List {
			itemFrom, itemTo = *from.Elem, *to.Elem
		} else {
			itemFrom, itemTo = fieldType(from, to.Fields[k].Name), to.Fields[k].Type
		}
		switch item := &items[k]; {
		case item.Null || !makesPaths(itemFrom, itemTo):
		case itemTo.Kind == types.Path:
			var path []byte
			path, err = r.appendPath(nil, item.Str)
			item.Str = string(path)
		default:
			item.Items, err = r.resolveItems(item.Items, itemFrom, itemTo)
		}
	}
	return items, err
}

// appendPath keeps a separator at the end, so that a file's name can be added to a folder.
func (r *resolver) appendPath(dst []byte, path string) ([]byte, error) {
	switch {
	case path == "":
		return dst, errors.New(`an empty string is not a path; name a file or a folder, or write "." for the package's own`)
	case hasControl(path):
		return dst, errors.New(controlInPath(path))
	}
	if !os.IsPathSeparator(path[0]) && filepath.VolumeName(path) == "" {
		r.joined = append(append(append(r.joined[:0], r.folder...), filepath.Separator), path...)
		path = vec.View(r.joined)
	}
	dst = append(dst, filepath.Clean(path)...)
	if os.IsPathSeparator(path[len(path)-1]) && !os.IsPathSeparator(dst[len(dst)-1]) {
		dst = append(dst, filepath.Separator)
	}
	return dst, nil
}

func hasControl(path string) bool { return strings.ContainsFunc(path, unicode.IsControl) }

func controlInPath(path string) string {
	return "the path " + quote(path) + " has a control character; in double quotes a backslash starts an escape, so write the path in backticks"
}
