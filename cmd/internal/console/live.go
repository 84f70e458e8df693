package console

import (
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/cupwriter"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"pkgflow/runtime/event"
)

// liveDisplay keeps a bar below the log for each dataflow that has run long enough to
// report progress.
type liveDisplay struct {
	terminal *os.File
	screen   *cupwriter.Writer
	progress *mpb.Progress // nil until the first bar
	bars     map[string]*flowBar
}

type flowBar struct {
	*mpb.Bar
	latest atomic.Pointer[reading]
}

// Write puts log lines above the bars.
func (d *liveDisplay) Write(lines []byte) (int, error) {
	if d.progress != nil {
		if n, err := d.progress.Write(lines); err == nil {
			return n, nil
		}
	}
	return d.terminal.Write(lines)
}

func (d *liveDisplay) update(progress event.Event, elapsed time.Duration) {
	name, now := Instance(progress), readingOf(progress, elapsed)
	bar := d.bars[name]
	if bar == nil {
		bar = &flowBar{}
		bar.latest.Store(&now)
		if d.show(name, bar) != nil {
			return // the terminal is gone
		}
	}
	bar.latest.Store(&now)
	bar.SetTotal(now.total, false)
	bar.SetCurrent(now.done)
}

func (d *liveDisplay) show(name string, bar *flowBar) (err error) {
	if d.progress == nil {
		d.screen = cupwriter.New(d.terminal, false)
		d.progress = mpb.New(mpb.WithConsoleWriter(d.screen), mpb.WithWidth(30))
	}
	// A bar that starts without a total never completes by itself.
	bar.Bar, err = d.progress.Add(0, mpb.BarStyle().Build(),
		mpb.PrependDecorators(decor.Name(Escape(name), decor.WCSyncWidthR)),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return bar.latest.Load().String() })),
	)
	if err == nil {
		d.bars[name] = bar
	}
	return err
}

func (d *liveDisplay) remove(instance string) {
	if bar := d.bars[instance]; bar != nil {
		bar.Abort(true)
		delete(d.bars, instance)
	}
}

func (d *liveDisplay) close() {
	if d.progress == nil {
		return
	}
	for name := range d.bars {
		d.remove(name)
	}
	d.progress.Wait()
	_ = d.screen.Flush(0) // lines logged since the last refresh
}
