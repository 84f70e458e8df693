package console

import (
	"fmt"
	"io"
	"time"

	"pkgflow/runtime/event"
)

// reading is how far the sources of a dataflow have come.
type reading struct {
	rows, done, total int64
	elapsed           time.Duration
}

func readingOf(progress event.Event, elapsed time.Duration) reading {
	r := reading{elapsed: elapsed}
	unsized := false
	for _, c := range progress.Components {
		if c.Class == "source" {
			r.rows, r.done, r.total = r.rows+c.Rows, r.done+c.Done, r.total+c.Total
			unsized = unsized || c.Total == 0 && c.Rows > 0
		}
	}
	if unsized && r.done >= r.total { // the files are read, but a query may go on
		r.done, r.total = 0, 0
	}
	return r
}

func (r reading) String() string {
	text := Counted(r.rows, "row")
	if r.elapsed > 0 {
		text += ", " + Grouped(int64(float64(r.rows)/r.elapsed.Seconds())) + " rows/s"
	}
	if r.total > 0 {
		text += fmt.Sprintf(", %d%%", min(100*r.done/r.total, 100))
	}
	return text
}

const plainProgressInterval = 10 * time.Second

// plainDisplay logs a dataflow's progress now and then.
type plainDisplay struct {
	io.Writer
	format  format
	shownAt map[string]time.Duration
}

func (d *plainDisplay) update(progress event.Event, elapsed time.Duration) {
	if name := Instance(progress); elapsed-d.shownAt[name] >= plainProgressInterval {
		d.shownAt[name] = elapsed
		progress.Level, progress.Message = event.Info, readingOf(progress, elapsed).String()
		d.format.event(d, progress)
	}
}

func (d *plainDisplay) remove(instance string) { delete(d.shownAt, instance) }
func (d *plainDisplay) close()                 {}
