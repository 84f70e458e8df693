package state

import (
	"context"
	"database/sql"
)

// keptStatements spares a connection from parsing what it runs for every step, which takes longer than the running.
type keptStatements struct {
	conn   *sql.Conn
	byText map[string]*sql.Stmt
}

func (k *keptStatements) exec(ctx context.Context, text string, args []any) (sql.Result, error) {
	if k.byText[text] == nil {
		statement, err := k.conn.PrepareContext(ctx, text)
		if err != nil {
			return nil, err
		}
		k.byText[text] = statement
	}
	return k.byText[text].ExecContext(ctx, args...)
}

func (k *keptStatements) close() {
	if k == nil {
		return
	}
	for _, statement := range k.byText {
		_ = statement.Close() // it has nothing left to write
	}
}
