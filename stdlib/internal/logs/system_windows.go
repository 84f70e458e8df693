package logs

import (
	"golang.org/x/sys/windows/svc/eventlog"

	"pkgflow/runtime/event"
	"pkgflow/runtime/plugin"
)

type eventLog struct {
	*filter
	*eventlog.Log
}

func openSystemLog(_ plugin.Context, p *syslogProperties) (plugin.LogTarget, error) {
	log, err := eventlog.Open(p.Tag)
	if err != nil {
		return nil, err
	}
	return eventLog{&p.filter, log}, nil
}

var eventIDs = map[event.Kind]uint32{
	event.Start: 1, event.Finish: 2, event.Message: 3, event.Warning: 4, event.Error: 5, event.Progress: 6,
}

func (l eventLog) Write(events []event.Event) error {
	for _, e := range events {
		report := l.Info
		switch levelOf(e) {
		case event.Warn:
			report = l.Warning
		case event.Critical:
			report = l.Error
		default:
		}
		if err := report(eventIDs[e.Kind], syslogLine(e)); err != nil {
			return err
		}
	}
	return nil
}
