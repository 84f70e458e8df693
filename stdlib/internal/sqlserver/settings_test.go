package sqlserver

import (
	"bytes"
	"strings"
	"testing"

	"pkgflow/stdlib/internal/tdstest"
)

// Nothing here connects but to the test's own listener: making a connector contacts nothing.

func TestConnectionStrings(t *testing.T) {
	for dsn, wants := range map[string][]string{
		`sqlserver://u:p%40ss@h/inst?database=d`:                                                  {`server=h\inst`, "password=p@ss", "database=d", "encrypt=true", "packet size=16383"},
		`Provider=MSOLEDBSQL.1;Data Source=tcp:H,1444;Initial Catalog=d;UID=u;PWD='a;''b'`:        {"server=h", "port=1444", "password=a;'b", "database=d"},
		`Driver={ODBC Driver 18 for SQL Server};Server=(local);UID=u;PWD={a;}}};Encrypt=no`:       {"server=localhost", "password=a;}", "trustservercertificate=true"},
		`Server=h;UID=u;Encrypt=disable;Connect Timeout=5;Application Intent=readonly;Database=d`: {"packet size=32767", "connect timeout=", "applicationintent=ReadOnly"},
		`Server=h;Authentication=ActiveDirectoryDefault`:                                          {"fedauth=ActiveDirectoryDefault"},
		`Server=h;Authentication=Active Directory Service Principal;UID=app@tenant;PWD=s`:         {"user id=app@tenant"},
		`Server=h;Authentication=Active Directory Managed Identity`:                               {"encrypt=true"},
	} {
		s, err := newSettings(&properties{DSN: dsn})
		must(t, err)
		if _, err = s.connector(); err != nil {
			t.Errorf("%s: %v", dsn, err)
		}
		for _, want := range wants {
			if key, value, _ := strings.Cut(want, "="); s.values[key] != value {
				t.Errorf("%s: %s is %q; want %q", dsn, key, s.values[key], value)
			}
		}
	}
}

func TestBadConnectionStrings(t *testing.T) {
	for dsn, want := range map[string]string{
		"Server=h;UID=u;PWD=a;hunter2":                          "is not key=value",
		"Server=h;UID=u;PWD=a;hunter2=b":                        "key after the dsn's password",
		"Server=h;UID=u;PWD='hunter2":                           "quotes in part 3",
		"sqlserver://u:hunter2#@h":                              "not a valid URL",
		"Server=h":                                              "names no login",
		"Server=np:h;UID=u":                                     "only TCP",
		"Server=h;UID=u;guid conversion=true":                   "cannot be honoured",
		"Server=h;UID=u;timezone=Asia/Tokyo":                    "cannot be honoured",
		"Server=h;UID=u;Column Encryption Setting=Enabled":      "Always Encrypted",
		"Server=h;Authentication=ActiveDirectoryMSI;Encrypt=no": "needs encryption",
	} {
		_, err := newSettings(&properties{DSN: dsn})
		if wantError(t, err, want); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v shows the password", err)
		}
	}
	_, err := newSettings(&properties{DSN: "Server=h;UID=u", PacketSize: new(int64(32767))})
	wantError(t, err, "the limit is 16383")
}

func TestIntegratedSecurityIsNotIgnored(t *testing.T) {
	for system, want := range map[string]string{"windows": "winsspi", "linux": "krb5"} {
		s := &settings{values: map[string]string{"integrated security": "SSPI", "user id": "sa", "password": "x"}}
		if must(t, s.settleLogin(system)); len(s.values) != 1 || s.values["authenticator"] != want {
			t.Errorf("%s: %v", system, s.values)
		}
	}
}

func TestLoginsArrive(t *testing.T) {
	server := &tdstest.Server{}
	connect(t, server, `PWD="a;}é ";Database=dw`)
	connect(t, server, `UID=CORP\loader;Packet Size=8192;Authenticator=ntlm`)
	sql, windows := server.Logins()[0], server.Logins()[1]
	if sql.User != "loader" || sql.Password != "a;}é " || sql.Database != "dw" || sql.App != "pkgflow" || sql.PacketSize != 32767 {
		t.Errorf("%+v", sql)
	}
	if !bytes.HasPrefix(windows.SSPI, []byte("NTLMSSP")) || windows.Password != "" || windows.PacketSize != 8192 {
		t.Errorf("%+v", windows)
	}
}

func TestPasswordReplacesThatOfTheDSN(t *testing.T) {
	const odd = `a;b={c"'`
	s, err := newSettings(&properties{DSN: "Server=h;UID=u;PWD=old", Password: new(odd)})
	if err != nil || s.values["password"] != odd {
		t.Error("it does not", err)
	}
}
