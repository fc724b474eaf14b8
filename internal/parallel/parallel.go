// Package parallel distributes independent tasks over goroutines and reports their progress.
// It is the only package of the library that starts goroutines.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/assocmem/assocmem"
)

// Workers resolves a problem's Workers field: 0 means GOMAXPROCS. That is also the maximum, since
// further workers would only allocate more scratch space.
func Workers(requested int) (int, error) {
	if requested < 0 {
		return 0, fmt.Errorf("Workers is %d, expected 0 (all cores) or more: %w", requested, assocmem.ErrInput) //nolint:staticcheck // a field's name
	}
	if cores := runtime.GOMAXPROCS(0); requested == 0 || requested > cores {
		return cores, nil
	}
	return requested, nil
}

// For calls task(worker, i) for each i in [0, n). Calls with the same worker, which lies in
// [0, workers), never overlap, so it can index scratch space. Worker 0 is the caller's goroutine.
//
// For starts no task after an error or a panic, or once ctx is done, and always waits for the running
// ones. It then repeats a task's panic, with the same value, or its [runtime.Goexit] on the caller's
// goroutine. Of several errors it returns that of the lowest i, whatever the number of workers.
func For(ctx context.Context, workers, n int, task func(worker, i int) error) error {
	p := &pool{ctx: ctx, task: task, taskCount: n, errIndex: n}
	p.run(workers)
	if p.aborted {
		resumeAbort(p.panicValue)
	}
	return cmp.Or(p.contextErr, p.taskErr)
}

// A pool is the state that the workers of one call to [For] share.
type pool struct {
	ctx       context.Context
	task      func(worker, i int) error
	taskCount int
	nextIndex atomic.Int64

	mu                  sync.Mutex
	contextErr, taskErr error
	errIndex            int  // Of the task that returned taskErr.
	aborted             bool // A task on a secondary worker did not return.
	panicValue          any  // Nil if that task called runtime.Goexit.
}

func (p *pool) run(workers int) {
	// A panic on worker 0 is not recovered, so it keeps its stack trace.
	var secondary sync.WaitGroup
	defer secondary.Wait()
	defer p.stop()
	for worker := 1; worker < min(workers, p.taskCount); worker++ {
		secondary.Go(func() {
			catchAbort(func() { p.work(worker) }, p.recordAbort)
		})
	}
	p.work(0)
}

func (p *pool) work(worker int) {
	for p.ctx.Err() == nil {
		i := int(p.nextIndex.Add(1) - 1)
		if i >= p.taskCount {
			return
		}
		if err := p.task(worker, i); err != nil {
			p.recordError(i, err)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.contextErr = p.ctx.Err()
}

// stop keeps further tasks from starting.
func (p *pool) stop() { p.nextIndex.Store(int64(p.taskCount)) }

func (p *pool) recordError(i int, err error) {
	p.stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	if i < p.errIndex {
		p.errIndex, p.taskErr = i, err
	}
}

func (p *pool) recordAbort(panicValue any) {
	p.stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.aborted {
		p.aborted, p.panicValue = true, panicValue
	}
}

// catchAbort calls f, and then onAbort if f panicked or, with a nil value, if it called [runtime.Goexit].
func catchAbort(f func(), onAbort func(panicValue any)) {
	returned := false
	defer func() {
		if !returned {
			onAbort(recover())
		}
	}()
	f()
	returned = true
}

// resumeAbort repeats what [catchAbort] caught on the current goroutine.
func resumeAbort(panicValue any) {
	if panicValue == nil {
		runtime.Goexit()
	}
	panic(panicValue)
}
