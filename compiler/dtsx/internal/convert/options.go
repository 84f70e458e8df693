package convert

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
)

func (s *site) stepOptions(b *block) {
	if disabled, computed := s.computed("Disable", flagType); computed {
		b.set("enabled", expression.Not(disabled).Text)
	} else if s.node.Is("Disabled", false) {
		b.set("enabled", "false")
	}
	s.flag(b, "fail_package", "FailPackageOnFailure", s.node.Is("FailPackageOnFailure", false))
	switch forced := s.node.Int("ForceExecutionResult", notForced); {
	case forced != notForced && forced != onSuccess:
		s.failf("ForceExecutionResult replaces its result")
	case forced == onSuccess, sparesParent(s.node) && !s.node.Is("FailParentOnFailure", false):
		b.set("fail_parent", "false")
	}
	if s.node.Is("FailParentOnFailure", false) && s.parent.node.Int("MaxErrorCount", 1) != 1 {
		s.Differs("FailParentOnFailure is left out: its failure counts as one error of its container.")
	}
	s.sharedOptions(b)
}

// sharedOptions are those of steps and of the package.
func (s *site) sharedOptions(b *block) {
	const loggingDisabled = 2
	b.setIf(s.node.Is("DisableEventHandlers", false), "handlers", "false")
	b.setIf(s.parent != nil && s.node.First("LoggingOptions").Int("LoggingMode", 0) == loggingDisabled, "log_level", `"none"`)
	s.take("DelayValidation") // nothing is validated before it starts
}

func (s *site) packageOptions(b *block) {
	err := s.attempt(s.node, func() {
		s.sharedOptions(b)
		if limit := s.node.Int("MaxErrorCount", 1); limit != 1 {
			b.add("max_errors = %d", limit)
		}
		if limit := s.node.Int("MaxConcurrentExecutables", -1); limit > 0 {
			b.add("parallel = %d", limit)
			s.Differs("MaxConcurrentExecutables bounds each container, and not the package as a whole.")
		}
		if use := s.node.Int("CheckpointUsage", 0); use != 0 {
			b.set("checkpoint", map[bool]string{true: `"if_exists"`, false: `"always"`}[use == 1])
			s.Differs("Checkpoints are kept in the state store, and resume inside loops and dataflows too.")
		}
		s.take("CheckpointFileName")
		if s.node.Is("Disabled", false) {
			s.failf("the package is disabled")
		}
		if s.node.Int("ForceExecutionResult", notForced) != notForced {
			s.failf("ForceExecutionResult replaces its result")
		}
		s.transaction(b)
		s.checkExpressions()
	})
	if err != nil {
		b.body, s.guards = nil, append(s.guards, s.guard("options", err, ""))
	}
}

// The values of TransactionOption.
const notSupported, supported, required = 0, 1, 2

// inTransaction reports whether a container around the site has one that it would join.
func (s *site) inTransaction() bool {
	for at := s; at.parent != nil && at.event == ""; at = at.parent {
		if option := at.parent.node.Int("TransactionOption", supported); option != supported {
			return option == required
		}
	}
	return false
}

func (s *site) transaction(b *block) {
	option := s.node.Int("TransactionOption", supported)
	b.setIf(option == notSupported && s.inTransaction(), "transaction", "null")
	if option != required || s.inTransaction() {
		return
	}
	used := slices.SortedFunc(maps.Keys(s.databases), func(a, b *connection) int { return strings.Compare(a.name, b.name) })
	if written := slices.DeleteFunc(slices.Clone(used), func(c *connection) bool { return !s.databases[c] }); len(written) > 0 {
		used = written
	}
	if len(used) != 1 || used[0].varies(s) {
		s.failf("its transaction is left out: one of ours is on one connection, which the package declares, and this one uses %d", len(used))
		return
	}
	levels := map[int]string{256: "read_uncommitted", 4096: "read_committed", 65536: "repeatable_read", 16777216: "snapshot"}
	b.set("transaction", used[0].name)
	b.set("isolation", quote(cmp.Or(levels[s.node.Int("ISOLevel", 0)], "serializable")))
}
