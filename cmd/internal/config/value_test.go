package config

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/types"
	"pkgflow/runtime/convert"
)

func TestDecimalsKeepTheirDigits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		digits := rapid.StringMatching(`-?[1-9][0-9]{0,27}\.[0-9]{10}`).Draw(t, "digits")
		quote := rapid.SampledFrom([]string{"", `"`, "'"}).Draw(t, "quote")
		root, err := parse("c.toml", fmt.Appendf(nil, "x = %s%s%[1]s", quote, digits))
		if err != nil {
			t.Fatal(err)
		}
		wide := types.DecimalOf(38, 10)
		value, err := (&reading{file: &file{}}).value("x", root.fields["x"], wide)
		if got := convert.Format(value, wide); err != nil || got != digits {
			t.Fatalf("got %s (%v)", got, err)
		}
	})
}

// Whatever the order of its lines, a file gives sections or a mistake that names it.
func TestMangledFiles(t *testing.T) {
	lines := []string{
		"[all]", "[[all]]", "[package]", "[package.p]", "[[package.p.x]]", "[package.p.x.y]", "[log.a]", "[database]",
		"x = 1", "x = []", "x = [[1], 2]", "x.y = 1", "x = {}", "x = [{y = 1}]", "package.p.x = 2", `x = {env = 1}`, "x =", `"`,
	}
	record := types.Type{Kind: types.Record, Fields: []types.Column{{Name: "y", Type: types.Of(types.Int)}}}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 0, 6).Draw(t, "lines"), "\n")
		root, err := parse("c.toml", []byte(text))
		mistakes := []error{err}
		if f := (&file{name: "c.toml"}); err == nil {
			mistakes = f.checkSections(root)
			if x := root.fields["package"]; x != nil && x.fields["p"] != nil && x.fields["p"].fields["x"] != nil {
				_, err = (&reading{file: f}).value("x", x.fields["p"].fields["x"], types.ListOf(record))
				mistakes = append(mistakes, err)
			}
		}
		for _, mistake := range mistakes {
			if mistake != nil && !strings.HasPrefix(mistake.Error(), "c.toml:") {
				t.Fatalf("the mistake has no place: %v", mistake)
			}
		}
	})
}
