package spec

import (
	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
)

// Secrecy is embedded by a kind that must know what is secret in its properties.
type Secrecy struct{ secrets []*ir.Expr }

// Secrets returns each part of the properties that is a secret and can be evaluated alone.
func (s *Secrecy) Secrets() []*ir.Expr { return s.secrets }

func (s *Secrecy) findSecrets(instance *ir.Instance) {
	for _, property := range instance.Properties {
		s.search(property.Value)
	}
}

func (s *Secrecy) search(e *ir.Expr) {
	if e == nil {
		return
	}
	if e.Type.Secret || e.Type.Kind == types.List && e.Type.Elem.Secret {
		s.secrets = append(s.secrets, e)
	}
	args := e.Args
	if e.Op == ir.Bind || e.Op == ir.Each {
		args = args[:1] // the body reads a Local
	}
	for _, arg := range args {
		s.search(arg)
	}
}
