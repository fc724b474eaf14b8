package parallel_test

import (
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assocmem/assocmem/internal/parallel"
)

// runToEnd calls f on a new goroutine, and reports how it ended.
func runToEnd(f func()) (panicValue any, returned bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { panicValue = recover() }()
		f()
		returned = true
	}()
	<-done
	return panicValue, returned
}

func TestForStopsAllWorkersBeforeRepeatingAnAbort(t *testing.T) {
	const workers = 4
	for expected, abort := range map[any]func(){"task failed": func() { panic("task failed") }, nil: runtime.Goexit} {
		for failingWorker := range workers {
			synctest.Test(t, func(t *testing.T) {
				var started, finished atomic.Int64
				panicValue, returned := runToEnd(func() {
					_ = parallel.For(t.Context(), workers, 1000, func(worker, _ int) error {
						started.Add(1)
						time.Sleep(time.Second)
						if worker == failingWorker {
							abort()
						}
						time.Sleep(time.Second)
						finished.Add(1)
						return nil
					})
				})
				if panicValue != expected || returned || started.Load() != workers || finished.Load() != workers-1 {
					t.Errorf("worker %d: recovered %v, expected %v; returned = %v; %d tasks started and %d finished",
						failingWorker, panicValue, expected, returned, started.Load(), finished.Load())
				}
			})
		}
	}
}

func TestPanicInProgressInterruptsRunningTasks(t *testing.T) {
	for workers := 1; workers <= 4; workers++ {
		callCount := 0
		counter := parallel.NewCounter(0, func(done, _ int) {
			callCount++
			if done == 100 {
				panic("progress failed")
			}
		})
		panicValue, _ := runToEnd(func() {
			_ = parallel.For(t.Context(), workers, workers, func(_, _ int) error {
				for {
					counter.Add(1)
				}
			})
		})
		if panicValue != "progress failed" || callCount != 100 {
			t.Errorf("%d workers: recovered %v after %d calls, expected 100", workers, panicValue, callCount)
		}
	}
}
