package tester

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"pkgflow/compiler/ir"
	"pkgflow/compiler/types"
	"pkgflow/lang/diag"
	"pkgflow/runtime/convert"
	"pkgflow/runtime/event"
)

func (t *trial) judge(main, after *record) (failures []string) {
	aboutResult := func(x ir.Expectation) bool {
		return x.Path == "" && (x.Claim == ir.ClaimFailed || x.Claim == ir.ClaimSucceeded)
	}
	if name := t.test.Before.Name; main.result != event.Succeeded && !slices.ContainsFunc(t.test.Expectations, aboutResult) {
		failures = append(failures, fmt.Sprintf("the package failed; if it should, add `expect %s: failed`%s", name, main.listed(event.Error, "")))
	}
	for _, x := range t.test.Expectations {
		if failure := t.verdict(x, main, after); failure != "" {
			failures = append(failures, x.Place+": "+x.Label+" "+failure)
		}
	}
	return failures
}

// verdict says what is wrong, as the rest of a sentence about the expectation's subject.
func (t *trial) verdict(x ir.Expectation, main, after *record) string {
	want, computed := after.variables[x.Expected]
	if x.Expected != "" && !computed {
		return "cannot be compared, because an expected value cannot be computed" + after.listed(event.Error, "")
	}
	switch x.Claim {
	case ir.ClaimValue:
		got, ended := main.variables[x.Path]
		if !ended {
			return "has no value, because its container did not run"
		}
		if is, should := spell(got.Value, got.Type), spell(want.Value, want.Type); is != should {
			return fmt.Sprintf("is %s, expected %s", is, should)
		}
		return ""
	case ir.ClaimRead:
		if errors := after.listed(event.Error, path.Dir(x.Path)); errors != "" {
			return "cannot be read" + errors
		}
		return t.rowsVerdict(x, want.Value.Items)
	case ir.ClaimRows:
		return t.rowsVerdict(x, want.Value.Items)
	case ir.ClaimError, ir.ClaimWarning:
		if meant := t.misspelled(x); meant != "" {
			return fmt.Sprintf("cannot have the code %q, so this line would always hold; did you mean %q?", x.Code, meant)
		}
		return eventVerdict(x, main)
	default:
		return outcomeVerdict(x, main)
	}
}

// misspelled returns the code that a line with count = 0 most likely means, if it names none.
// One that is near no other may be that of a user's own kind.
func (t *trial) misspelled(x ir.Expectation) string {
	if x.Code == "" || x.Count == nil || *x.Count > 0 || slices.Contains(t.Codes, x.Code) {
		return ""
	}
	return diag.Nearest(x.Code, t.Codes)
}

func eventVerdict(x ir.Expectation, r *record) string {
	kind := event.Kind(x.Claim)
	matching := slices.DeleteFunc(r.below(kind, x.Path), func(e event.Event) bool {
		return x.Code != "" && e.Code != x.Code || !strings.Contains(e.Message, x.Message)
	})
	if x.Count == nil && len(matching) > 0 || x.Count != nil && *x.Count == int64(len(matching)) {
		return ""
	}
	text := "had " + counted(len(matching), string(kind))
	if x.Code != "" {
		text += " of the code " + x.Code
	}
	if x.Message != "" {
		text += fmt.Sprintf(" with %q in the message", x.Message)
	}
	if x.Count != nil {
		text += fmt.Sprint(", expected ", *x.Count)
	}
	return text + r.listed(kind, x.Path)
}

func outcomeVerdict(x ir.Expectation, r *record) string {
	times := map[ir.Claim]int{}
	for _, e := range r.below(event.Finish, x.Path) {
		if e.Step == x.Path && e.Result != event.Skipped && e.Result != event.Disabled && e.Result != event.Restored {
			times[ir.ClaimRan]++
			times[ir.Claim(e.Result)]++
		}
	}
	ran, n := times[ir.ClaimRan], times[x.Claim]
	holds, wanted := n > 0, string(x.Claim)
	switch {
	case x.Count != nil:
		holds, wanted = int64(n) == *x.Count, wanted+" "+counted(int(*x.Count), "time")
	case x.Claim == ir.ClaimSkipped:
		holds = ran == 0
	case x.Claim == ir.ClaimSucceeded:
		holds = holds && n == ran
	}
	if holds {
		return ""
	}
	var did []string
	for _, result := range []event.Result{event.Succeeded, event.Failed, event.Cancelled} {
		if n := times[ir.Claim(result)]; n > 0 && ran == 1 {
			did = append(did, string(result))
		} else if n > 0 {
			did = append(did, string(result)+" "+counted(n, "time"))
		}
	}
	if ran == 0 {
		did = []string{"did not run"}
	}
	return strings.Join(did, " and ") + ", expected: " + wanted + r.listed(event.Error, x.Path)
}

func (t *trial) rowsVerdict(x ir.Expectation, expected []types.Value) string {
	var got, want [][]string
	written := false
	for _, c := range t.captures {
		if _, err := os.Stat(c.receipt); c.path != x.Path || err != nil {
			continue
		}
		written = true
		for _, row := range c.rows {
			cells := make([]string, len(x.Columns))
			for k, column := range x.Columns {
				if i := types.Index(c.columns, column.Name); i >= 0 {
					cells[k] = spell(row[i], c.columns[i].Type)
				}
			}
			got = append(got, cells)
		}
	}
	for _, row := range expected {
		cells := make([]string, len(x.Columns))
		for k, column := range x.Columns {
			cells[k] = spell(row.Items[k], column.Type)
		}
		want = append(want, cells)
	}
	has := "has " + counted(len(got), "row")
	if !written {
		has += " (its dataflow did not run, failed or was rolled back)"
	}
	if x.Count != nil && *x.Count != int64(len(got)) {
		return fmt.Sprintf("%s, expected %d", has, *x.Count)
	}
	if x.Expected == "" {
		return ""
	}
	if table := diff(types.Names(x.Columns), want, got, x.Unordered); table != "" {
		return has + ", and not the " + strconv.Itoa(len(want)) + " expected (- missing, + unexpected)" + table
	}
	return ""
}

// spell gives each value of a type a text of its own.
func spell(v types.Value, t types.Type) string {
	switch {
	case v.Null:
		return "null"
	case t.Kind == types.String || t.Kind == types.Path:
		return strconv.Quote(v.Str)
	case t.Kind == types.Float && v.Float == 0:
		return "0"
	}
	return convert.Format(v, t)
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
