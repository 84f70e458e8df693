package spec

import "pkgflow/lang/diag"

// Nearest returns the candidate that name most likely misspells, or "", so that a kind
// suggests names as the compiler does.
func Nearest(name string, candidates []string) string { return diag.Nearest(name, candidates) }
