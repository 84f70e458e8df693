package openlineage

import (
	"testing"

	"pkgflow/runtime/event"
)

func TestNames(t *testing.T) {
	table := func(dialect, database, name string) event.Dataset {
		return event.Dataset{Kind: event.Table, Dialect: dialect, Database: database, Name: name}
	}
	const postgres = "postgres://db:5432/dw"
	for _, c := range []struct {
		event.Dataset
		inSQL bool
		want  name
	}{
		{table("postgres", postgres, "Sale"), false, name{"postgres://db:5432", "dw.public.Sale"}},
		{table("postgres", postgres, `Stage."Sale"`), true, name{"postgres://db:5432", "dw.stage.Sale"}},
		{table("mysql", "mysql://db:3306/dw", "sale"), false, name{"mysql://db:3306", "dw.sale"}},
		{table("mysql", "mysql://db:3306/dw", "`old`.sale"), true, name{"mysql://db:3306", "old.sale"}},
		{table("sqlserver", "sqlserver://db,1433/dw", "[Order Lines]"), false, name{"mssql://db:1433", "dw.dbo.Order Lines"}},
		{table("sqlserver", `sqlserver://db\one/dw`, "old.a.b"), true, name{`mssql://db\one`, "old.a.b"}},
		{table("sqlserver", "sqlserver://db,1433/dw", "old..b"), true, name{"mssql://db:1433", "old.dbo.b"}},
		{table("sqlite", "/data/dw.db", "main.sale"), true, name{"sqlite:///data/dw.db", "sale"}},
		{event.Dataset{Kind: event.Remote, Name: "sftp://etl@files:22/in/a.csv"}, false, name{"file://files", "/in/a.csv"}},
		{event.Dataset{Kind: event.Remote, Name: "https://etl:pw@api:8443/a?key=1"}, false, name{"https://api:8443", "/a"}},
	} {
		if got := nameOf(c.Dataset, c.inSQL); got != c.want {
			t.Errorf("%s is named %v, want %v", c.Name, got, c.want)
		}
	}
}
