package wizard

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// findKeys declares a column for each key of any record. Objects are opened, and arrays kept as text.
func (s *source) findKeys(records string) error {
	root, t := &node{}, &tree{}
	err := s.withText(func(text io.Reader) error {
		decoder := json.NewDecoder(text)
		decoder.UseNumber()
		for decoder.More() && s.ctx.Err() == nil {
			if err := t.addJSON(decoder, root, 0); err != nil {
				return fmt.Errorf("near byte %d: %w", decoder.InputOffset(), err)
			}
		}
		return s.ctx.Err()
	})
	if err != nil {
		return err
	}
	if s.extension() == ".json" && !root.repeated || records != "" {
		found := root.repeaters("", jsonStep)
		if root, records, err = s.choose(found, records, "array of objects", "--records"); err != nil {
			return err
		}
		s.set("records", records)
	}
	s.addKeys(root, "", "")
	return nil
}

func (t *tree) addJSON(decoder *json.Decoder, n *node, depth int) error {
	token, err := decoder.Token()
	if err != nil || token == nil {
		return err
	}
	_, quoted := token.(string)
	n.quoted, n.valued = n.quoted || quoted, n.valued || token != json.Delim('{')
	if _, opens := token.(json.Delim); !opens {
		return nil
	}
	if depth > deepest {
		return fmt.Errorf("it nests deeper than %d levels", deepest)
	}
	for decoder.More() {
		inner := n
		if token == json.Delim('{') {
			key, err := decoder.Token()
			if err != nil {
				return err
			}
			if inner, err = t.child(n, fmt.Sprint(key), depth); err != nil {
				return err
			}
		}
		if err := t.addJSON(decoder, inner, depth+1); err != nil {
			return err
		}
	}
	n.repeated = n.repeated || token == json.Delim('[') && len(n.children) > 0
	_, err = decoder.Token()
	return err
}

func jsonStep(path, key string) string {
	if key == "" || strings.ContainsAny(key, `.[]"`) {
		spelled, _ := json.Marshal(key) // a string always can be
		return path + "[" + string(spelled) + "]"
	}
	return strings.TrimPrefix(path+"."+key, ".")
}

func (s *source) addKeys(n *node, label, path string) {
	for _, key := range n.children {
		if key.valued || len(key.children) == 0 {
			s.add(label+" "+key.name, "path", jsonStep(path, key.name)).quoted = key.quoted
		} else {
			s.addKeys(key, label+" "+key.name, jsonStep(path, key.name))
		}
	}
}
