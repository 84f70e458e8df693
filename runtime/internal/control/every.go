package control

import (
	"sync"
	"time"
)

// every calls do now and then, until stop is called.
func every(interval time.Duration, do func()) (stop func()) {
	ticker, done := time.NewTicker(interval), make(chan struct{})
	var caller sync.WaitGroup
	caller.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				do()
			}
		}
	})
	return func() {
		ticker.Stop()
		close(done)
		caller.Wait()
	}
}
