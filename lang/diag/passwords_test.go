package diag

import (
	"strings"
	"testing"
)

func quoting(line string) Diagnostic {
	at := Span{Source: NewSource("p.pkg", line+"\n")}
	at.Start.Line, at.Start.Column, at.End.Line, at.End.Column = 1, 1, 1, 2
	return Errorf(unknownName, at, "wrong").WithNote(at, "here")
}

func TestLinesShowNoPassword(t *testing.T) {
	for _, line := range []string{
		`dns = "postgres://etl:hunter2@localhost/dw"`,
		`dsn "postgres://etl:a@hunter2@localhost/dw"`,
		`dsn = postgres://etl:hunter2@localhost/dw`,
		`dsn = "postgres://etl:hunter2ü@localhost/` + strings.Repeat("x", 300) + `"`,
		`dsn = "host=x password=hunter2 }`,
		`dsn = "host=x password = 'a; hunter2'"`,
		`dsn = "Server=x;Password=a hunter2;Database=y"`,
		`dsn = "Server=x;PWD={a;hunter2}"`,
		`dsn = "sqlserver://x?database=y&password=hunter2"`,
		`dsn = 'etl:hunter2@tcp(localhost)/dw'`,
		"dsn = `etl:hunter2@/dw`",
		`connection f: sftp { password = "a \" hunter2" + 1 }`,
		"password = `hunter2`",
		`pasword = 1 token "hunter2"`,
		`param db_password: string = "hunter2" 3`,
		`param key: secret = "hunter2`,
		`env = {PGPASSWORD: "hunter2"}`,
		`headers = {"X-Api-Key": "hunter2", Authorization: "Bearer hunter2hunter2hunter2"}`,
		`create user etl with password 'it''s hunter2'`,
	} {
		if text := quoting(line).Text(); strings.Contains(text, "hunter") || !strings.Contains(text, "***") {
			t.Errorf("%s is shown as\n%s", line, text)
		}
	}
}

func TestOtherLinesStay(t *testing.T) {
	for _, line := range []string{
		`connection f: sftp { password=pw }`,
		`param token: secret`,
		`task say: log { message = "no token" }`,
		`dsn = "host=x password=" + pw + " user=etl"`,
		`dsn = "postgres://etl:" + pw + "@localhost/dw"`,
		`url = "https://localhost:8080/a"`,
		`set x = env("PASSWORD") + "tail"`,
	} {
		if text := quoting(line).Text(); !strings.Contains(text, line) {
			t.Errorf("%s is shown as\n%s", line, text)
		}
	}
}

func TestMessagesQuoteNoPassword(t *testing.T) {
	const dsn, example = `"postgres://etl:hunter2@localhost/dw"`, "postgres://user:password@host/name"
	at := quoting("retain = " + dsn).Span
	d := Errorf(unknownName, at, "%s is wrong", dsn).WithRemedy("write bool(%s), or %s", dsn, example).WithNote(at, "%s", dsn)
	if text := d.Text(); strings.Contains(text, "hunter") || !strings.Contains(text, example) {
		t.Error(text)
	}
}
