package sqlserver

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/azuread"
	_ "github.com/microsoft/go-mssqldb/integratedauth/krb5" // authenticator=krb5
	"github.com/microsoft/go-mssqldb/msdsn"
)

// A packet must fit one TLS record.
const largestPacket, largestEncryptedPacket = 32767, 16383

// settings are a connection string as the driver must be given it.
type settings struct {
	values map[string]string
	// loginLimit bounds reaching one server and logging in; 0 is no limit.
	loginLimit time.Duration
}

func newSettings(p *properties) (*settings, error) {
	values, err := readKeywords(p.DSN)
	if err != nil {
		return nil, err
	}
	if p.Password != nil {
		values["password"] = *p.Password
	}
	s := &settings{values: values}
	if err := cmp.Or(s.settleServer(), s.settleEncryption(), s.settlePackets(p.PacketSize), s.settleLogin(runtime.GOOS), s.settleTimeout(), s.settleIntent()); err != nil {
		return nil, err
	}
	values["app name"] = cmp.Or(values["app name"], "pkgflow")
	values["disableretry"] = "true"
	values["log"] = strconv.Itoa(int(msdsn.LogTransaction))
	return s, nil
}

// take removes a value that the driver must not see as it stands.
func (s *settings) take(key string) string {
	defer delete(s.values, key)
	return s.values[key]
}

func (s *settings) settleServer() error {
	server, port, hasPort := strings.Cut(s.values["server"], ",")
	if hasPort {
		s.values["port"] = strings.TrimSpace(port)
	}
	server = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(server)), "tcp:")
	prefix, _, _ := strings.Cut(server, ":")
	switch {
	case server == "":
		return errors.New("the dsn names no server; add Server=host")
	case !slices.Contains([]string{"", "tcp", "dbmssocn"}, plain(s.take("protocol"))), slices.Contains([]string{"np", "lpc", "admin"}, prefix),
		strings.HasPrefix(server, `\\`), strings.HasPrefix(server, "(localdb)"):
		return errors.New(`the dsn asks for a named pipe, shared memory, LocalDB or the admin connection, and only TCP is supported; write Server=host,port or Server=host\instance`)
	case strings.Count(server, ":") == 1:
		return errors.New("the dsn's server has a colon; put a comma before the port, as in Server=host,1433")
	}
	host, instance, named := strings.Cut(server, `\`)
	if host == "." || host == "(local)" {
		host = "localhost"
	}
	if s.values["server"] = host; named && instance != "mssqlserver" {
		s.values["server"] += `\` + instance
	}
	if port, given := s.values["port"]; given {
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return errors.New("the dsn's port is not a number from 1 to 65535; correct it")
		}
	}
	return nil
}

// settleEncryption has the defaults of Microsoft's current drivers. Left alone, this one would
// encrypt only the login and trust any certificate.
func (s *settings) settleEncryption() error {
	switch mode := plain(s.values["encrypt"]); mode {
	case "", "true", "yes", "1", "mandatory":
		s.values["encrypt"] = "true"
	case "false", "no", "0", "optional":
		s.values["encrypt"] = "false"
		if s.values["certificate"] == "" {
			s.values["trustservercertificate"] = cmp.Or(s.values["trustservercertificate"], "true")
		}
	case "strict", "disable":
		s.values["encrypt"] = mode
	default:
		return errors.New("the dsn's Encrypt has an unknown value; write true, strict, false or disable")
	}
	return nil
}

func (s *settings) settlePackets(property *int64) error {
	largest := int64(largestEncryptedPacket)
	if s.values["encrypt"] == "disable" {
		largest = largestPacket
	}
	size, err := strconv.ParseInt(cmp.Or(s.values["packet size"], "0"), 10, 64)
	switch {
	case err != nil || size < 0:
		return errors.New("the dsn's Packet Size is not a number of bytes; correct it, or take it out")
	case property != nil && *property > largest:
		return fmt.Errorf("packet_size is %d, but the limit is %d, or %d with encrypt=disable; lower it, or take it out", *property, largestEncryptedPacket, largestPacket)
	case property != nil:
		size = *property
	}
	s.values["packet size"] = strconv.FormatInt(min(cmp.Or(size, largest), largest), 10)
	return nil
}

func (s *settings) settleLogin(system string) error {
	if plain(s.values["fedauth"]) == "sqlpassword" {
		delete(s.values, "fedauth")
	}
	integrated, user := s.take("integrated security"), s.values["user id"]
	switch {
	case !isOff(integrated) && !slices.Contains([]string{"sspi", "true", "yes", "1"}, plain(integrated)):
		return errors.New("the dsn's Integrated Security has an unknown value; write SSPI or false")
	case s.values["fedauth"] != "" && (!isOff(integrated) || s.values["encrypt"] != "true" && s.values["encrypt"] != "strict"):
		return errors.New("an Entra login needs encryption, and excludes Integrated Security; take Encrypt and Integrated Security out of the dsn")
	case s.values["fedauth"] != "", s.values["authenticator"] != "":
	case isOff(integrated) && user == "":
		return errors.New("the dsn names no login; add User ID and Password, Integrated Security=SSPI, or Authentication")
	case isOff(integrated), strings.Contains(user, `\`) && s.values["password"] != "":
	default:
		// As in ADO.NET, the process's own identity wins over an SQL login that is left in the string.
		if s.values["krb5-keytabfile"] == "" {
			delete(s.values, "user id")
		}
		delete(s.values, "password")
		if s.values["authenticator"] = "krb5"; system == "windows" {
			s.values["authenticator"] = "winsspi"
		}
	}
	return nil
}

// settleTimeout keeps Connect Timeout from the driver, which would apply it to every read, and
// so end each statement that runs longer.
func (s *settings) settleTimeout() error {
	text := cmp.Or(s.take("connect timeout"), "30")
	seconds, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return errors.New("the dsn's Connect Timeout is not a number of seconds; correct it")
	}
	s.values["dial timeout"], s.loginLimit = text, time.Duration(seconds)*time.Second
	return nil
}

// settleIntent spells ReadOnly in the one way that the driver does not ignore.
func (s *settings) settleIntent() error {
	switch plain(s.take("applicationintent")) {
	case "", "readwrite":
	case "readonly":
		s.values["applicationintent"] = "ReadOnly"
	default:
		return errors.New("the dsn's ApplicationIntent has an unknown value; write ReadOnly or ReadWrite")
	}
	return nil
}

// address names the server. A port wins over an instance.
func (s *settings) address() string {
	host, _, named := strings.Cut(s.values["server"], `\`)
	if named && s.values["port"] == "" {
		return s.values["server"]
	}
	return host + "," + cmp.Or(s.values["port"], "1433")
}

func (s *settings) identity() string {
	return strings.ToLower(fmt.Sprintf("sqlserver:%s@%s/%s", s.values["user id"], s.address(), s.values["database"]))
}

func (s *settings) driverString() string {
	var b strings.Builder
	b.WriteString("odbc:")
	for key, value := range s.values {
		b.WriteString(key + "={" + strings.ReplaceAll(value, "}", "}}") + "};")
	}
	return b.String()
}

// connector contacts nothing: Entra is asked for a token only in the course of a login.
func (s *settings) connector() (*mssql.Connector, error) {
	connector, err := azuread.NewConnector(s.driverString())
	if err != nil {
		return nil, fmt.Errorf("the dsn is not valid: %w", err)
	}
	return connector, nil
}
