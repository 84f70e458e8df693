package sqltext

import (
	"slices"
	"strings"
	"testing"

	"pkgflow/compiler/spec"
)

func TestRoutinesStayWhole(t *testing.T) {
	mysql := spec.SQLSyntax{Delimiters: true, Backticks: true, HashComments: true}
	for _, c := range []struct {
		syntax  spec.SQLSyntax
		routine string
	}{
		{mysql, "create procedure p() begin if a then begin select 1; end; end if; l: loop leave l; end loop l; select case when a then 1 end; end"},
		{mysql, "CREATE DEFINER = `u`@`h` FUNCTION f() RETURNS int BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN END; RETURN t.begin; END"},
		{mysql, "create procedure p() select '$$'"},
		{mysql, "create table event (begin int)"},
		{spec.SQLSyntax{DollarQuotes: true}, "create or replace function f() returns int begin atomic select 1; select 2; end"},
	} {
		scripts := []string{c.routine + ";\nselect 2;"}
		if c.syntax.Delimiters {
			for _, mark := range []string{"$$", "//", ";;"} {
				scripts = append(scripts, strings.ReplaceAll("DELIMITER ~\r\n", "~", mark)+c.routine+mark+"\r\ndelimiter ;\r\nselect 2;")
			}
		}
		for _, script := range scripts {
			parts, err := Split(script, c.syntax)
			var got []string
			for _, p := range parts {
				got = append(got, p.Text)
			}
			if err != nil || !slices.Equal(got, []string{c.routine, "select 2"}) {
				t.Errorf("%q: got %q, %v", script, got, err)
			}
		}
	}
}
