package link

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"pkgflow/compiler/spec"
)

// Server is the properties that say where a connection leads.
type Server struct {
	Host string `doc:"The server's name or IP address."`
	Port *int64 `min:"1" doc:"The server's port; by default the protocol's usual one."`
	Patience
}

// Check reports what is wrong with the literal ones.
func (s Server) Check(c spec.Checker) {
	s.Patience.Check(c)
	if c.Known("host") && !s.namesHost() {
		c.Errorf("host", hostRemedy, "%q is not a host", s.Host)
	}
	if s.Port != nil && *s.Port > 65535 {
		c.Errorf("port", "give one from 1 to 65535", "%d is not a port", *s.Port)
	}
}

const hostRemedy = "give the name or the IP address alone, and the port as `port`"

// An empty host would be taken for this machine.
func (s Server) namesHost() bool {
	_, err := netip.ParseAddr(s.Host)
	return err == nil || s.Host != "" && !strings.ContainsAny(s.Host, ":/@ \t\r\n")
}

// Address returns the host and the port, to dial.
func (s Server) Address(usualPort int64) (string, error) {
	if !s.namesHost() {
		return "", fmt.Errorf("%q is not a host; %s", s.Host, hostRemedy)
	}
	if s.Port != nil {
		usualPort = *s.Port
	}
	return net.JoinHostPort(s.Host, strconv.FormatInt(usualPort, 10)), nil
}
