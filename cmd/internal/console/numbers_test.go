package console_test

import (
	"testing"

	"pkgflow/cmd/internal/console"
)

func TestNoted(t *testing.T) {
	for _, c := range []struct {
		n          int64
		name, want string
	}{
		{1, "files read", "1 file read"},
		{1200, "files read", "1,200 files read"},
		{1, "blank rows skipped", "1 blank row skipped"},
		{1, "searches", "1 search"},
		{1, "rows of unchanged members", "1 row of unchanged members"},
		{1, "status changes", "1 status changes"},
	} {
		if got := console.Noted(c.n, c.name); got != c.want {
			t.Errorf("Noted(%d, %q) = %q, want %q", c.n, c.name, got, c.want)
		}
	}
}
