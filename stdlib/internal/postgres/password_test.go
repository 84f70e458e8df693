package postgres

import "testing"

func TestPasswordReplacesThatOfTheDSN(t *testing.T) {
	const odd = `a;b@c"'/`
	opened, err := open(nil, &properties{DSN: "postgres://etl:old@127.0.0.1/sales", Password: new(odd)})
	if err != nil || opened.(*database).config.Password != odd {
		t.Error("it does not", err)
	}
}
