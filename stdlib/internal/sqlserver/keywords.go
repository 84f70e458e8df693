package sqlserver

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// No message in this file quotes the connection string, which holds a password.

// keyword is one `key=value` of a connection string.
type keyword struct{ key, value string }

var namesDriver = regexp.MustCompile(`(?i)(^|;)\s*driver\s*=`)

// splitKeywords reads any form of connection string. The driver's own reader knows neither
// single quotes nor braces outside `odbc:`, and takes a broken string for an empty one.
func splitKeywords(dsn string) ([]keyword, error) {
	dsn = strings.TrimSpace(dsn)
	if strings.HasPrefix(strings.ToLower(dsn), "sqlserver://") {
		return splitURL(dsn)
	}
	rest, odbc := strings.CutPrefix(dsn, "odbc:")
	closers := map[byte]byte{'"': '"', '\'': '\''}
	if odbc || namesDriver.MatchString(rest) {
		closers = map[byte]byte{'{': '}'}
	}
	var found []keyword
	for {
		if rest = strings.TrimLeft(rest, "; \t\r\n"); rest == "" {
			return found, nil
		}
		key, after, ok := strings.Cut(rest, "=")
		if !ok || strings.ContainsAny(key, ";:@") {
			return nil, fmt.Errorf("part %d of the dsn is not key=value; write Server=host;Database=name;… or a sqlserver:// URL, and quote a value that holds a semicolon", len(found)+1)
		}
		var value string
		if value, rest, ok = cutValue(strings.TrimLeft(after, " \t"), closers); !ok {
			return nil, fmt.Errorf("the quotes in part %d of the dsn do not enclose its value; double a closing quote that belongs to the value", len(found)+1)
		}
		found = append(found, keyword{strings.TrimSpace(key), value})
	}
}

func cutValue(text string, closers map[byte]byte) (value, rest string, ok bool) {
	if text == "" || closers[text[0]] == 0 {
		value, rest, _ = strings.Cut(text, ";")
		return strings.TrimSpace(value), rest, true
	}
	var b strings.Builder
	for i, closer := 1, closers[text[0]]; i < len(text); i++ {
		if text[i] == closer {
			if i++; i == len(text) || text[i] != closer {
				rest = strings.TrimSpace(text[i:])
				return b.String(), rest, rest == "" || rest[0] == ';'
			}
		}
		b.WriteByte(text[i])
	}
	return "", "", false
}

func splitURL(dsn string) ([]keyword, error) {
	malformed := errors.New("the dsn is not a valid URL; write sqlserver://user:password@host:port/instance?database=name, with %-escapes for signs such as @ / # ? and ;")
	address, err := url.Parse(dsn)
	if err != nil || address.Fragment != "" || strings.Contains(address.Path, "@") {
		return nil, malformed
	}
	query, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return nil, malformed
	}
	server := address.Hostname()
	if instance := strings.Trim(address.Path, "/"); instance != "" {
		server += `\` + instance
	}
	password, _ := address.User.Password()
	found := []keyword{{"password", password}, {"user id", address.User.Username()}, {"server", server}, {"port", address.Port()}}
	for _, key := range slices.Sorted(maps.Keys(query)) {
		found = append(found, keyword{key, query[key][len(query[key])-1]})
	}
	return found, nil
}

// honoured gives our name, which is the driver's where it has one, for each group of synonyms.
var honoured = bySynonym(
	"server|data source|address|addr|network address", "port", "protocol|network library|net|network",
	"database|initial catalog", "user id|user|uid|user name", "password|pwd",
	"integrated security|trusted connection", "fedauth|authentication", "authenticator", "serverspn",
	"connect timeout|connection timeout|timeout|login timeout|dial timeout", "keepalive", "packet size",
	"encrypt|use encryption for data", "trustservercertificate", "certificate", "servercertificate",
	"hostnameincertificate", "tlsmin", "epa enabled",
	"app name|app|application name", "workstation id|wsid", "applicationintent", "multisubnetfailover",
	"failoverpartner", "failoverport", "failoverpartnerspn", "notraceid",
	"krb5-configfile", "krb5-keytabfile", "krb5-credcachefile", "krb5-realm", "krb5-dnslookupkdc", "krb5-udppreferencelimit",
	"applicationclientid", "resource id", "clientcertpath", "serviceconnectionid", "systemtoken", "clientassertion",
	"userassertion", "additionallyallowedtenants", "disableinstancediscovery", "tokenfilepath", "sendcertificatechain",
)

// harmless keys choose or tune a client library, and say nothing about the data.
var harmless = bySynonym(
	"provider|driver|description|auto translate|persist security info|use procedure for prepare|ole db services",
	"tag with column collation when possible|data type compatibility|type system version|asynchronous processing",
	"multiple active result sets|mars connection|mars conn|enlist|transaction binding|disable retry",
	"pooling|min pool size|max pool size|connection lifetime|load balance timeout|connection reset|pool blocking period",
	"connect retry count|connect retry interval|transparent network ip resolution",
)

// unsupported keys would change what happens unless they are switched off. Each has its remedy.
var unsupported = map[string]string{
	"commandtimeout":          "give the step a timeout instead",
	"generaltimeout":          "give the step a timeout instead",
	"columnencryption":        "Always Encrypted is not supported",
	"columnencryptionsetting": "Always Encrypted is not supported",
	"timezone":                "dates are read and written as they stand, so take it out",
	"guidconversion":          "a uuid is always read and written as SQL Server shows it, so take it out",
	"language":                "set the login's default language instead",
	"currentlanguage":         "set the login's default language instead",
	"attachdbfilename":        "attach the database first, and name it with Database",
	"initialfilename":         "attach the database first, and name it with Database",
	"dsn":                     "ODBC data sources are not read, so write Server and Database",
	"userinstance":            "name a server that listens on TCP",
	"replication":             "take it out",
	"log":                     "take it out",
}

func bySynonym(groups ...string) map[string]string {
	names := map[string]string{}
	for _, group := range groups {
		synonyms := strings.Split(group, "|")
		for _, synonym := range synonyms {
			names[plain(synonym)] = synonyms[0]
		}
	}
	return names
}

var withoutGaps = strings.NewReplacer(" ", "", "_", "")

func plain(word string) string { return withoutGaps.Replace(strings.ToLower(word)) }

func isOff(value string) bool {
	return slices.Contains([]string{"", "0", "false", "no", "disabled"}, plain(value))
}

// readKeywords returns the values that matter, by our names. The last of a name counts.
func readKeywords(dsn string) (map[string]string, error) {
	found, err := splitKeywords(dsn)
	values := map[string]string{}
	for i, k := range found {
		switch key := plain(k.key); {
		case honoured[key] != "":
			values[honoured[key]] = k.value
		case harmless[key] != "", unsupported[key] != "" && isOff(k.value):
		case unsupported[key] != "":
			return nil, fmt.Errorf("the dsn's %s cannot be honoured; %s", k.key, unsupported[key])
		case i > 0 && honoured[plain(found[i-1].key)] == "password":
			return nil, errors.New("the key after the dsn's password is unknown; correct it, or quote a password that holds a semicolon")
		default:
			return nil, fmt.Errorf("the dsn has the unknown key %.40q; correct it, or take it out", k.key)
		}
	}
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return values, err
}
