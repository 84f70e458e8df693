package run

import (
	"encoding/json"
	"regexp"
	"slices"

	"pkgflow/compiler/ir"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/internal/journal"
	"pkgflow/runtime/internal/mask"
)

func (s *starter) declared() []*ir.Variable {
	return slices.DeleteFunc(slices.Clone(s.Package.Root.Variables), func(v *ir.Variable) bool { return v.Role != ir.Param })
}

// storedParameters is the text by which a later run knows that it has the same ones. It leaves out secrets.
func (s *starter) storedParameters() string {
	values := map[string]json.RawMessage{}
	for _, p := range s.declared() {
		if value, ok := s.Parameters[p.Name]; ok && !journal.HoldsSecret(p.Type) {
			values[p.Name] = convert.EncodeJSON(value, p.Type)
		}
	}
	s.addVariables(values)
	text, _ := json.Marshal(values) // its parts are JSON already
	return string(text)
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// withoutPasswords is what stays of the stored parameters once no resume needs them. A password
// may have been given in one that is no `secret`.
func withoutPasswords(parameters string) string {
	var values map[string]json.RawMessage
	if json.Unmarshal([]byte(parameters), &values) != nil {
		return parameters
	}
	for name, value := range values {
		values[name] = jsonString.ReplaceAllFunc(value, func(quoted []byte) []byte {
			var text string
			if json.Unmarshal(quoted, &text) == nil && mask.Parameter(name, text) != text {
				quoted, _ = json.Marshal(mask.Parameter(name, text)) // a string always can be
			}
			return quoted
		})
	}
	text, _ := json.Marshal(values) // its parts are JSON already
	return string(text)
}
