package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"

	"pkgflow/cmd/internal/params"
	"pkgflow/compiler/types"
	"pkgflow/runtime/run"
)

// reading converts one value of a file, and notes where else it had to look.
type reading struct {
	*file
	// row stands for the line, for a value from a database table.
	row       string
	elsewhere []string
}

func (r *reading) place(n *node) string {
	if r.row != "" {
		return r.row
	}
	return r.at(n)
}

func (r *reading) setting(name string, n *node, t types.Type) (run.Setting, error) {
	value, err := r.value(name, n, t)
	origin := r.place(n)
	if len(r.elsewhere) > 0 {
		origin = strings.Join(r.elsewhere, ", ") + ", by " + origin
	}
	return run.Setting{Value: value, Origin: origin, Hidden: len(r.elsewhere) > 0}, err
}

func (r *reading) value(name string, n *node, t types.Type) (value types.Value, err error) {
	switch {
	case n.kind == unstable.Array && t.Kind == types.List:
		for i, item := range n.items {
			converted, err := r.value(fmt.Sprintf("%s, item %d", name, i+1), item, partOf(t, *t.Elem))
			if err != nil {
				return value, err
			}
			value.Items = append(value.Items, converted)
		}
		return value, nil
	case n.kind == unstable.Table && t.Kind == types.Record:
		return r.record(name, n, t)
	case n.kind == unstable.Table:
		value, err = r.fetch(n, t)
	case n.kind == unstable.Array:
		err = fmt.Errorf("this is an array, and a %s is wanted; give one value", t)
	case n.kind == unstable.Invalid && t.Nullable:
		value.Null = true
	case n.kind == unstable.Invalid:
		err = fmt.Errorf("the value is null, which a %s cannot be; give one, or delete the row", t)
	case n.kind != unstable.String && t.Kind >= types.List:
		err = fmt.Errorf("this is one value, and a %s is wanted; write a list as [1, 2] and a record as { name = 1 }", t)
	case t.Kind == types.Path && strings.ContainsFunc(n.text, unicode.IsControl):
		err = errors.New("the path holds a control character; put a path with backslashes in 'single quotes'")
	default:
		value, err = params.Parse(spell(n, t), t, r.folder)
	}
	if err != nil {
		err = fmt.Errorf("%s: %s: %w", r.place(n), name, err)
	}
	return value, err
}

func partOf(whole, part types.Type) types.Type {
	part.Secret = part.Secret || whole.Secret
	return part
}

// spell rewrites TOML's own forms as a parameter's text. Text keeps them as they are written.
func spell(n *node, t types.Type) string {
	switch {
	case n.kind == unstable.String, t.Kind == types.String, t.Kind == types.Path, t.Kind == types.Bytes:
		return n.text
	case n.kind == unstable.Integer:
		number, _ := strconv.ParseInt(n.text, 0, 64) // the library has accepted it
		return strconv.FormatInt(number, 10)
	case n.kind == unstable.Float:
		return strings.ReplaceAll(n.text, "_", "")
	case n.kind == unstable.Bool:
		return n.text
	}
	return strings.ToUpper(n.text) // a date's T and Z
}

func (r *reading) record(name string, n *node, t types.Type) (value types.Value, err error) {
	for _, key := range n.keys {
		if names := types.Names(t.Fields); !slices.Contains(names, key) {
			return value, fmt.Errorf("%s: %s: there is no field %q; %s", r.place(n.fields[key]), name, key, params.Suggest(key, names))
		}
	}
	for _, field := range t.Fields {
		item := types.Value{Null: true}
		if given := n.fields[field.Name]; given != nil {
			item, err = r.value(name+", field "+field.Name, given, partOf(t, field.Type))
		} else if !field.Type.Nullable {
			err = fmt.Errorf("%s: %s: the field %s (%s) is missing; add it", r.place(n), name, field.Name, field.Type)
		}
		if err != nil {
			return value, err
		}
		value.Items = append(value.Items, item)
	}
	return value, nil
}

// fetch reads { env = "NAME" } or { file = "path" }.
func (r *reading) fetch(n *node, t types.Type) (types.Value, error) {
	var text string
	switch variable, path := n.fields["env"], n.fields["file"]; {
	case len(n.keys) == 1 && variable != nil && variable.kind == unstable.String:
		var set bool
		if text, set = os.LookupEnv(variable.text); !set {
			return types.Value{}, fmt.Errorf("the environment variable %s is not set; set it", variable.text)
		}
		r.elsewhere = append(r.elsewhere, "variable "+variable.text)
	case len(n.keys) == 1 && path != nil && path.kind == unstable.String:
		name := path.text
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(r.name), name)
		}
		var err error
		if text, err = params.ReadSecret(name); err != nil {
			return types.Value{}, err
		}
		r.elsewhere = append(r.elsewhere, "file "+name)
	default:
		return types.Value{}, fmt.Errorf(`this is a table, and a %s is wanted; write the value, { env = "NAME" } or { file = "path" }`, t)
	}
	value, err := params.Parse(text, t, r.folder)
	if err != nil {
		err = params.Unreadable(t)
	}
	return value, err
}
