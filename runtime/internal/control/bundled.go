package control

import "pkgflow/compiler/spec"

func (a *attempt) Bundled(path spec.Path) ([]byte, bool)    { return a.frame.runner.bundled(path) }
func (p *validation) Bundled(path spec.Path) ([]byte, bool) { return p.frame.runner.bundled(path) }

func (r *Runner) bundled(path spec.Path) ([]byte, bool) {
	if r.guest != nil {
		stored, _ := r.guest.files.Load(string(path))
		data, ok := stored.([]byte)
		return data, ok
	}
	data, ok := r.Bundled[string(path)]
	return data, ok
}
