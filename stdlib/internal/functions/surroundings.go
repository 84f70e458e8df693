package functions

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/dialect"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/vec"
)

func surroundings() []function {
	naming := params(param("connection", types.Connection), text("name"))
	return []function{
		{spec.Function{
			Name: "quoteName", Params: naming, Result: stringType, Quotes: true,
			Doc: "Quotes one name as the connection's database does, so that it is safe in SQL.", Example: "quoteName(db, \"order lines\") == `\"order lines\"`",
		}, quoting(func(db dialect.Database, name string) (string, error) { return db.QuoteName(name), nil })},
		{spec.Function{
			Name: "quoteTable", Params: naming, Result: stringType, Quotes: true,
			Doc: "Quotes each part of a name that may have a schema.", Example: "quoteTable(db, \"main.sale\") == `\"main\".\"sale\"`",
		}, quoting(dialect.Database.QuoteTable)},
		{spec.Function{
			Name: "env", Params: params(text("name")), Result: stringType.OrNull(), Varies: spec.PerStep,
			Doc:     "Reads an environment variable, or gives null if it is not set. The value is not hidden: for a password, use a `secret` parameter.",
			Example: `(env("NO_SUCH_VARIABLE") ?? "dev") == "dev"`,
		}, perRow(func(r *row) error {
			value, set := os.LookupEnv(r.str(0))
			switch {
			case !set:
				return r.setNull()
			case !utf8.ValidString(value):
				return fail(vec.CodeEncoding, "the environment variable %s is not UTF-8; set it in that encoding", r.show(0))
			}
			return r.setStr(value)
		})},
	}
}

func quoting(quoted func(dialect.Database, string) (string, error)) plugin.Binder {
	return func(call plugin.Call) (plugin.Kernel, error) {
		db, ok := call.Args[0].Connection.(dialect.Database)
		if !ok {
			return nil, errors.New("this connection is not to a database, so it has no way to quote a name; give a database's connection")
		}
		return rowKernel(func(r *row) error {
			name := r.str(1)
			if name == "" || strings.ContainsRune(name, 0) {
				return fmt.Errorf("%s cannot be a name in SQL, being empty or holding a NUL; mend the value", quote(name))
			}
			result, err := quoted(db, name)
			if err != nil {
				return err
			}
			return r.setStr(result)
		}), nil
	}
}
