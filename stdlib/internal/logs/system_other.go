//go:build !windows

package logs

import "pkgflow/runtime/plugin"

// The sockets are those of Linux, macOS and the BSDs.
func openSystemLog(c plugin.Context, p *syslogProperties) (plugin.LogTarget, error) {
	return &syslogTarget{syslogProperties: p, run: c, endpoints: sockets("/dev/log", "/var/run/syslog", "/var/run/log")}, nil
}
