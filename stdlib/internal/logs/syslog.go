package logs

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

type syslogProperties struct {
	Address  *string `doc:"udp://host:port, tcp://host:port or unix:///path; the port is 514 if left out. By default this machine's syslog, or on Windows its Event Log."`
	Facility string  `default:"user" choices:"user,daemon,local0,local1,local2,local3,local4,local5,local6,local7" doc:"The syslog facility."`
	Tag      string  `default:"pkgflow" doc:"The program's name in syslog, and the source in the Event Log."`
	filter
}

var syslogKind = plugin.NewLog(spec.Def[syslogProperties]{
	About: spec.About{Name: "syslog", Doc: "Sends each event to syslog, or to the Windows Event Log."},
	Check: func(p *syslogProperties, c spec.Checker) {
		p.check(c)
		if c.Known("address") && p.Address != nil {
			if _, ok := parseAddress(*p.Address); !ok {
				c.Errorf("address", addressRemedy, badAddress, *p.Address)
			}
		}
		if c.Known("tag") && !validTag.MatchString(p.Tag) {
			c.Errorf("tag", tagRemedy, badTag, p.Tag)
		}
	},
}, openSyslog)

const (
	badAddress    = "%q is not a syslog address"
	addressRemedy = `write one like "udp://host:514", "tcp://host:514" or "unix:///dev/log"`
	badTag        = "%q cannot be a tag"
	tagRemedy     = "use 1 to 32 letters, digits, dots, dashes and underscores"
)

var (
	validTag   = regexp.MustCompile(`^[\w.-]{1,32}$`)
	severities = map[event.Level]int{event.Critical: 3, event.Warn: 4, event.Info: 6, event.Debug: 7}
	facilities = map[string]int{
		"user": 1, "daemon": 3,
		"local0": 16, "local1": 17, "local2": 18, "local3": 19, "local4": 20, "local5": 21, "local6": 22, "local7": 23,
	}
)

type endpoint struct{ network, address string }

// parseAddress returns the endpoints to try, in order.
func parseAddress(address string) ([]endpoint, bool) {
	if path, ok := strings.CutPrefix(address, "unix://"); ok {
		return sockets(path), path != ""
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "udp" && u.Scheme != "tcp" || u.Hostname() == "" || address != u.Scheme+"://"+u.Host {
		return nil, false
	}
	return []endpoint{{u.Scheme, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "514"))}}, true
}

func sockets(paths ...string) (endpoints []endpoint) {
	for _, path := range paths {
		endpoints = append(endpoints, endpoint{"unixgram", path}, endpoint{"unix", path})
	}
	return endpoints
}

func openSyslog(c plugin.Context, p *syslogProperties) (plugin.LogTarget, error) {
	if !validTag.MatchString(p.Tag) {
		return nil, fmt.Errorf(badTag+"; "+tagRemedy, p.Tag)
	}
	if p.Address == nil {
		return openSystemLog(c, p)
	}
	endpoints, ok := parseAddress(*p.Address)
	if !ok {
		return nil, fmt.Errorf(badAddress+"; "+addressRemedy, *p.Address)
	}
	return &syslogTarget{syslogProperties: p, run: c, endpoints: endpoints}, nil
}

type syslogTarget struct {
	*syslogProperties
	run       context.Context
	endpoints []endpoint
	conn      net.Conn
	local     bool
}

func (t *syslogTarget) Write(events []event.Event) error {
	for _, e := range events {
		wasOpen := t.conn != nil
		err := t.send(e)
		if err != nil && wasOpen {
			// The server may have been restarted, or have dropped an idle connection.
			_ = t.Close()
			err = t.send(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *syslogTarget) send(e event.Event) error {
	if t.conn == nil {
		if err := t.dial(); err != nil {
			return err
		}
	}
	conn := t.conn
	defer context.AfterFunc(t.run, func() { _ = conn.SetDeadline(time.Now()) })()
	priority := facilities[t.Facility]*8 + severities[levelOf(e)]
	// RFC 5424 on the network; local daemons expect the older form of syslog(3).
	head := fmt.Sprintf("<%d>1 %s %s %s %d %s - ", priority, e.Time.UTC().Format(timeLayout), hostOf(e), t.Tag, os.Getpid(), e.Kind)
	if t.local {
		head = fmt.Sprintf("<%d>%s %s[%d]: ", priority, e.Time.Local().Format(time.Stamp), t.Tag, os.Getpid())
	}
	_, err := conn.Write([]byte(head + syslogLine(e) + "\n"))
	return err
}

func (t *syslogTarget) dial() error {
	var failures []error
	for _, at := range t.endpoints {
		conn, err := new(net.Dialer).DialContext(t.run, at.network, at.address)
		if err == nil {
			t.conn, t.local = conn, strings.HasPrefix(at.network, "unix")
			return nil
		}
		failures = append(failures, err)
	}
	return fmt.Errorf("%w; check that syslog is running, and its address", failures[0])
}

func (t *syslogTarget) Close() error {
	conn := t.conn
	if t.conn = nil; conn == nil {
		return nil
	}
	return conn.Close()
}

var notInHost = regexp.MustCompile(`[^!-~]`)

func hostOf(e event.Event) string { return cmp.Or(notInHost.ReplaceAllString(e.Machine, "_"), "-") }

// syslogLine fits the 8 KiB that syslog servers commonly take, and says so if it is cut.
func syslogLine(e event.Event) string {
	const longest = 7500
	line := textLine(e)
	if len(line) <= longest {
		return line
	}
	return fmt.Sprintf("%s [cut: %d bytes in all]", strings.ToValidUTF8(line[:longest], ""), len(line))
}
