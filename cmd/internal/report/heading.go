package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pkgflow/runtime/catalog"
)

// heading is what every report of one run starts with.
type heading struct {
	Run       catalog.Run       `json:"run"`
	Processes []catalog.Process `json:"processes"`
	// Versions are those of the package and of its children.
	Versions []catalog.Version `json:"versions"`
}

func headingOf(ctx context.Context, store *catalog.Catalog, r catalog.Run) (heading, error) {
	processes, noProcesses := store.Processes(ctx, r)
	versions, noVersions := store.VersionsIn(ctx, r)
	return heading{r, orEmpty(processes), orEmpty(versions)}, errors.Join(noProcesses, noVersions)
}

func (h heading) version(hash string) string {
	const shownDigits = 12
	for _, v := range h.Versions {
		if v.Hash == hash {
			return fmt.Sprintf("version %d (%.*s)", v.Number, shownDigits, hash)
		}
	}
	return "no stored version"
}

func (h heading) write(p *page) {
	r := h.Run
	p.row("Run", fmt.Sprintf("%s, lineage %d", r.ID, r.Lineage))
	p.row("Package", r.Package+", "+h.version(r.Version))
	p.row("File", r.File)
	for _, v := range h.Versions {
		if !slices.ContainsFunc(h.Processes, func(process catalog.Process) bool { return process.Version == v.Hash }) {
			p.row("Called", v.Package+", "+h.version(v.Hash))
		}
	}
	p.row("Result", string(r.Result))
	p.row("Started", fmt.Sprintf("%s on %s, by %s", moment(r.Started), r.Machine, r.User))
	if len(h.Processes) == 0 {
		return
	}
	before := h.Processes[0]
	for _, parameter := range before.Parameters {
		p.row("Parameter", parameter.Name+" = "+parameter.Value)
	}
	for _, process := range h.Processes[1:] {
		text := fmt.Sprintf("%s on %s, by %s, from the result %s", moment(process.Started), process.Machine, process.User, before.Result)
		if process.Version != before.Version {
			text += "; it had run " + h.version(before.Version) + " until then"
		}
		p.row("Resumed", text)
		for _, parameter := range process.Parameters {
			if !slices.Contains(before.Parameters, parameter) {
				p.row("Parameter", parameter.Name+" = "+parameter.Value)
			}
		}
		before = process
	}
}

func (h heading) stepName(path string) string { return cmp.Or(path, h.Run.Package) }
