package expression_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"pkgflow/compiler"
	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/types"
	"pkgflow/lang/syntax"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/run"
	"pkgflow/stdlib"
)

const declarations = `
let dog = "a little white dog"
let bike = "Mountain Bike"
let york = "New York, NY, NY"
let started = datetime("2005-03-04 11:06:18")
var nothing: int? = null
var missing: string? = null
`

// scope has the variables of declarations.
type scope struct{ helpers map[string]string }

func (scope) Variable(name string) (expression.Value, error) {
	name = strings.TrimPrefix(name, "User::")
	v := expression.Value{Text: name, Type: types.Of(types.String)}
	switch name {
	case "started":
		v.Type, v.Was = types.Of(types.DateTime), "date"
	case "nothing":
		v.Type = types.Of(types.Int).OrNull()
	case "missing":
		v.Type = v.Type.OrNull()
	case "dog", "bike", "york":
	default:
		return v, errors.New("no such variable")
	}
	return v, nil
}

func (s scope) Lineage(id string) (expression.Value, error)  { return s.Variable(id) }
func (s scope) Column(name string) (expression.Value, error) { return s.Variable(name) }
func (scope) Differs(string)                                 {}
func (scope) MonthFirst() bool                               { return true }

func (s scope) Declare(h expression.Helper) error {
	s.helpers[h.Name], s.helpers[expression.TimeZone.Name] = h.Text, expression.TimeZone.Text
	return nil
}

// evaluate translates and runs each expression. One that fails gives "error".
func evaluate(t *testing.T, texts []string) []string {
	t.Helper()
	s, source := scope{map[string]string{}}, "package examples\nmax_errors = 0\n"+declarations
	for i, text := range texts {
		v, err := expression.Translate(text, s)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		source += fmt.Sprintf("task t%d: log { message = \"=\" + (string(%s) ?? \"NULL\") }\n", i, v.Text)
	}
	for _, helper := range s.helpers {
		source += helper + "\n"
	}
	registry, err := plugin.NewRegistry(stdlib.Extensions()...)
	if err != nil {
		t.Fatal(err)
	}
	pkg, mistakes, err := compiler.New(registry.Catalog(), func(string) ([]byte, error) { return []byte(source), nil }).Compile("examples.pkg")
	if pkg == nil {
		t.Fatal(err, mistakes[0].Text())
	}
	var mu sync.Mutex
	results := make([]string, len(texts))
	hear := func(e event.Event) {
		mu.Lock()
		defer mu.Unlock()
		var i int
		if _, err := fmt.Sscanf(e.Step, "t%d", &i); err == nil && e.Kind == event.Error {
			results[i] = "error"
		} else if text, logged := strings.CutPrefix(e.Message, "="); logged {
			results[i] = text
		}
	}
	if _, err := run.Run(t.Context(), pkg, run.Options{Registry: registry, File: "examples.pkg", State: t.TempDir(), Subscribers: []event.Subscriber{hear}}); err != nil {
		t.Fatal(err)
	}
	return results
}

func expect(t *testing.T, table string) {
	t.Helper()
	var texts, wanted []string
	for row := range strings.Lines(strings.TrimSpace(table)) {
		text, result, _ := strings.Cut(strings.TrimSuffix(row, "\n"), " →")
		texts, wanted = append(texts, text), append(wanted, strings.TrimPrefix(result, " "))
	}
	for i, got := range evaluate(t, texts) {
		if got != wanted[i] {
			t.Errorf("%s gives %q, want %q", texts[i], got, wanted[i])
		}
	}
}

// These are the results in Microsoft's documentation. A number is cast where its spelling would differ.
func TestDocumentedResults(t *testing.T) {
	expect(t, `
SUBSTRING("elephant",4,2) → ph
SUBSTRING("elephant",4,50) → phant
SUBSTRING("Redmond",4,0) →
LEFT(@bike,8) → Mountain
RIGHT(@bike,4) → Bike
RIGHT("Touring Front Wheel",5) → Wheel
FINDSTRING(@york,"NY",1) → 11
FINDSTRING(@york,"NY",3) → 0
FINDSTRING("Anderson","n",2) → 8
REPLACE(@bike,"Mountain","All Terrain") → All Terrain Bike
REPLICATE("Helmet",2) → HelmetHelmet
REVERSE(@bike) → ekiB niatnuoM
TOKEN(@dog," ",1) → a
TOKEN(@dog," ",99) →
TOKEN(@dog,"|",1) → a little white dog
TOKEN("   "+@dog," ",1) → a
TOKEN("a:little|white dog","| ,.:",4) → dog
TOKENCOUNT("01/12/2011","/") → 3
TOKENCOUNT(@dog,"|") → 1
TOKENCOUNT("   "+@dog," ") → 4
TOKENCOUNT(@missing," ") → 0
TRIM("   New York   ") → New York
UPPER("k4b1s2") → K4B1S2
LOWER("New York") → new york
LEN("Ball Bearing") → 12
CODEPOINT(@bike) → 77
HEX(1033) → 409
HEX(400) → 190
HEX(750) → 2EE
ABS(-1.23) → 1.23
(DT_NUMERIC,5,2)CEILING(123.74) → 124.00
(DT_NUMERIC,5,2)CEILING(-124.27) → -124.00
(DT_NUMERIC,5,2)FLOOR(123.45) → 123.00
(DT_NUMERIC,5,2)FLOOR(-123.45) → -124.00
(DT_NUMERIC,7,4)ROUND(137.1574,3) → 137.1570
(DT_NUMERIC,7,4)ROUND(137.1575,3) → 137.1580
SIGN(-123.45) → -1
POWER(4,3) → 64
SQRT(144) → 12
SQUARE(12) → 144
EXP(0) → 1
ABS(EXP(74) / 1.373382979540176E+32 - 1) < 1E-14 → true
ABS(EXP(-27) / 1.879528816539083E-12 - 1) < 1E-14 → true
ABS(LOG(97.34) - 1.988291341907488) < 1E-14 → true
42 % 13 → 3
(DT_I2)4.32 → 4
(DT_I4)TRUE → -1
DATEDIFF("dd",(DT_DBTIMESTAMP)"8/1/2003",(DT_DBTIMESTAMP)"8/8/2003") → 7
DATEPART("month",(DT_DBTIMESTAMP)"11/04/2002") → 11
DAY((DT_DBTIMESTAMP)"11/23/2002") → 23
(DT_WSTR,30)@[User::started] → 3/4/2005 11:06:18 AM
`)
}

func TestRules(t *testing.T) {
	expect(t, `
7 / 2 → 3
-7 / 2 → -3
(DT_NUMERIC,3,1)(7 / 2.) → 3.5
1 / 0 → error
2 + 3 * 4 - 10 % 4 → 12
10 - (3 - 2) → 9
- -1 → 1
1 | 2 ^ 3 & 6 → 1
~170 → -171
0xFF + 010 + 1UL → 266
.9 + 1.5f → 2.4
1 < 2 == TRUE → true
!(1 == 2) && !FALSE → true
TRUE || FALSE && FALSE → true
FALSE ? 1 : TRUE ? 2 : 3 → 2
(TRUE ? 1 : 2) + 1 → 2
TRUE ? 1 : 1 / LEN("") → 1
@nothing + 1 → NULL
"a" + @missing → NULL
@nothing == @nothing → NULL
@nothing > 0 && FALSE → false
@nothing > 0 || TRUE → true
@nothing > 0 ? 1 : 2 → NULL
ISNULL(@nothing) ? 5 : @nothing → 5
!ISNULL(@nothing) && @nothing > 0 ? 1 : 2 → 2
REPLACENULL(@nothing, "7") * 2 → 14
ISNULL(NULL(DT_WSTR,5)) && ISNULL(NULL(DT_NUMERIC,9,2)) && ISNULL(NULL(DT_DBDATE)) → true
LN(0) → NULL
LOG(@nothing) → NULL
LN((DT_I4)@bike) → error
SUBSTRING(@bike, LEN(@dog) - 18, 1) → error
SUBSTRING(@bike, FINDSTRING(@bike, " ", 1) + 1, 9) → Bike
TRIM("\t a ") == "\t a" → true
"\x0041\"\\" + "\xD83D\xDE00" → A"\😀
[UPPER](#{bike}) + [dog] → MOUNTAIN BIKEa little white dog
(DT_I4)2.5 + (DT_I4)" 12 " → 15
(DT_NUMERIC,9,2)1.239 → 1.23
(DT_BOOL)5 → true
(DT_WSTR,5)(1 > 0) → True
(DT_WSTR,30)(DT_DBTIMESTAMP)@started → 2005-03-04 11:06:18
(DT_WSTR,30)DATEADD("Ms", 5, @started) → 2005-03-04 11:06:18.005000000
(DT_STR,10,1252)(DT_DBDATE)@started → 2005-03-04
(DT_WSTR,38)(DT_GUID)"{6f9619ff-8b86-d011-b42d-00c04fc964ff}" → {6F9619FF-8B86-D011-B42D-00C04FC964FF}
(DT_WSTR,4)(DT_BYTES,2)"é" → E900
(DT_DBDATE)45720 → 2025-03-04
DATEADD("mm", 1, (DT_DBDATE)"2025-01-31") → 2025-02-28 00:00:00
DATEPART("dw", @started) + YEAR(@started) → 2011
LEN((DT_WSTR,29)GETDATE()) >= 19 && GETUTCDATE() > @started → true
`)
}

// A random tree is written with every parenthesis, and with only those that SSIS needs.
func TestPrecedence(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	levels := [][]string{{"|"}, {"^"}, {"&"}, {"+", "-"}, {"*", "/", "%"}}
	var draw func(depth int) (text string, level int, value int64)
	draw = func(depth int) (string, int, int64) {
		if depth == 0 {
			n := 1 + random.Int64N(9)
			return fmt.Sprint(n), len(levels), n
		}
		level := random.IntN(len(levels))
		sign := levels[level][random.IntN(len(levels[level]))]
		left, leftLevel, a := draw(random.IntN(depth))
		right, rightLevel, b := draw(random.IntN(depth))
		if b == 0 {
			right, rightLevel, b = "3", len(levels), 3
		}
		if leftLevel < level {
			left = "(" + left + ")"
		}
		if rightLevel <= level {
			right = "(" + right + ")"
		}
		return left + sign + right, level, map[string]int64{"|": a | b, "^": a ^ b, "&": a & b, "+": a + b, "-": a - b, "*": a * b, "/": a / b, "%": a % b}[sign]
	}
	var table strings.Builder
	for range 300 {
		text, _, value := draw(5)
		fmt.Fprintf(&table, "%s → %d\n", text, value)
	}
	expect(t, table.String())
}

func TestRefusals(t *testing.T) {
	for text, cause := range map[string]string{
		``: "a value is missing", `1 2`: "more follows", `(1`: `")" is missing`, `"a`: "not closed", `NOPE(1)`: "unknown", `LEFT("a")`: "takes 2",
		`"a" + 1`: "does not apply", `1 ? 2 : 3`: "condition", `@nope`: "no such", `(DT_I4)@started`: "cannot be converted",
		`99999999999999999999`: "largest int", `"Server=x;Password=abc"`: "password",
		strings.Repeat("(", 1000): "nests deeper", strings.Repeat("1+", 20_000) + "1": "tokens",
		strings.Repeat("(", 60) + "@nothing" + strings.Repeat(" > 0 ? 1 : 2)", 60): "longer than",
	} {
		if _, err := expression.Translate(text, scope{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40s: %v, want %q", text, err, cause)
		}
	}
}

// Whatever is translated stays within its one statement.
func FuzzTranslate(f *testing.F) {
	for _, seed := range []string{
		`(DT_WSTR,30)DATEADD("dd", -1, GETDATE()) + "\x0041"`, `ISNULL(@[User::nothing]) ? NULL(DT_I4) : #{dog} % 0x1F`,
		`!(1.5e3f >= .5) || ~2 & 3UL`, "\"`\\n\" + [a b].[c]", `REPLACENULL(@missing, "x")`, `(DT_NUMERIC,9,2)ROUND(1.,1)`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := expression.Translate(text, scope{map[string]string{}})
		if err != nil {
			return
		}
		if file, _ := syntax.Parse("fuzz.pkg", []byte("let x = "+v.Text+"\n")); len(file.Statements) != 1 {
			t.Errorf("%q gives %q", text, v.Text)
		}
	})
}
