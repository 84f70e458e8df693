package sqltext

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pkgflow/compiler/spec"
)

var (
	sqlite    = spec.SQLSyntax{Brackets: true, Backticks: true}
	postgres  = spec.SQLSyntax{DollarQuotes: true, NestedComments: true}
	mysql     = spec.SQLSyntax{Backticks: true, BackslashEscapes: true, HashComments: true}
	sqlServer = spec.SQLSyntax{Brackets: true, NestedComments: true, GoBatches: true}
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		syntax       spec.SQLSyntax
		script, want string
	}{
		{sqlite, "a;\n-- x;\n b /* ; */;;\n-- end", "1×1 a | 3×1 b"},
		{sqlite, "x = :a + :event.source.", "1×1 x = <1> + <2>. (a event.source)"},
		{sqlite, "limit:n", "1×1 limit<1> (n)"},
		{sqlite, "':a;''' \":b;\" [:c;] `:d;` -- :e", "1×1 ':a;''' \":b;\" [:c;] `:d;`"},
		{sqlite, "'\\'; b", "1×1 '\\' | 1×1 b"},
		{sqlite, "create temp trigger t after insert on a begin select case 1 when 1 then 2 end; b; END; c", "1×1 create temp trigger t after insert on a begin select case 1 when 1 then 2 end; b; END | 1×1 c"},
		{sqlite, "begin; a; end", "1×1 begin | 1×1 a | 1×1 end"},
		{postgres, "create trigger t before insert on a execute function f(); b", "1×1 create trigger t before insert on a execute function f() | 1×1 b"},
		{postgres, ":a::int, x[i:j], x[:k], y := 1", "1×1 <1>::int, x[i:j], x[<2>], y := 1 (a k)"},
		{postgres, "$f$ :a; $$ $f$ E'\\';' a$b$ /* /* ; */ ; */ $1", "1×1 $f$ :a; $$ $f$ E'\\';' a$b$ /* /* ; */ ; */ $1"},
		{mysql, "'\\';' # :a;\n; b", "1×1 '\\';' | 2×1 b"},
		{mysql, "a--1 b; c--:d;--e;\n --f;\ng -- h;\n--\ti;\nj--", "1×1 a--1 b | 1×1 c--<1> (d) | 3×1 g -- h;\n--\ti;\nj"},
		{mysql, "a\n --1 b", "1×1 a\n --1 b"},
		{postgres, "a--1 b; c", "1×1 a"},
		{sqlServer, "a; b\n go 3\ngo_live\nGO -- step 2\n[it's]]\ngo]\nselect 1 go\nGo", "1×3 a; b | 3×1 go_live | 5×1 [it's]]\ngo]\nselect 1 go"},
		{sqlServer, "a /* /* */\ngo\n*/ b\r\nGO\r\nc", "1×1 a /* /* */\ngo\n*/ b | 5×1 c"},
		{sqlite, "a;\nb 'c;", "line 2: this ' is never closed; end it with '"},
		{sqlite, "/* a", "line 1: this /* is never closed; end it with */"},
		{postgres, "$a$ b", "line 1: this $a$ is never closed; end it with $a$"},
	} {
		if got := describe(Split(c.script, c.syntax)); got != c.want {
			t.Errorf("%q\n got %q\nwant %q", c.script, got, c.want)
		}
	}
}

func describe(parts []Part, err error) string {
	if err != nil {
		return err.Error()
	}
	var all []string
	for _, p := range parts {
		text := fmt.Sprintf("%d×%d %s", p.Line, p.Times, p.Bind(func(n int) string { return "<" + strconv.Itoa(n) + ">" }))
		var names []string
		for _, name := range p.Names {
			names = append(names, name.Text)
		}
		if names != nil {
			text += " (" + strings.Join(names, " ") + ")"
		}
		all = append(all, text)
	}
	return strings.Join(all, " | ")
}

func TestPartsPointIntoTheScript(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"'", `"`, "[", "]", "`", "$$", "--", "/*", "*/", "#", "\\", ";", ":", "a", "é", ".", "\n", " ", "go", "E", "\xff", "create trigger x begin ", "end"})
	rapid.Check(t, func(t *rapid.T) {
		script := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		parts, _ := Split(script, rapid.SampledFrom([]spec.SQLSyntax{sqlite, postgres, mysql, sqlServer}).Draw(t, "syntax"))
		for _, p := range parts {
			if !strings.HasPrefix(script[p.Offset:], p.Text) || p.Line != 1+strings.Count(script[:p.Offset], "\n") {
				t.Fatalf("%+v is misplaced", p)
			}
			if again := p.Bind(func(n int) string { return ":" + p.Names[n-1].Text }); again != p.Text {
				t.Fatalf("binding each name to itself gave %q from %q", again, p.Text)
			}
		}
	})
}

func TestOrdered(t *testing.T) {
	for query, want := range map[string]bool{
		"select (a) from t ORDER /* sic */ BY 1":                            true,
		"select 'order by' from t -- order by a":                            false,
		"select rank() over (order by a) from (select a from t order by a)": false,
	} {
		if parts, err := Split(query, sqlite); err != nil || parts[0].Ordered != want {
			t.Errorf("%s: got %v, %v", query, parts, err)
		}
	}
}
