package parallel

import "sync"

// A Counter accumulates finished work for a problem's Progress callback, which it calls from
// one goroutine at a time, with a non-decreasing count.
type Counter struct {
	mu          sync.Mutex
	done, total int
	report      func(done, total int)
	aborted     bool // A call to report did not return.
	panicValue  any
}

// NewCounter returns a Counter of total units of work. A nil report is never called.
func NewCounter(total int, report func(done, total int)) *Counter {
	return &Counter{total: total, report: report}
}

// Add records n more finished units. Once the callback has panicked, Add repeats that panic without
// calling it again, which stops workers that are in the middle of a long task.
func (c *Counter) Add(n int) {
	if c.report == nil || n == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.aborted {
		resumeAbort(c.panicValue)
	}
	c.done += n
	catchAbort(func() { c.report(c.done, c.total) }, func(panicValue any) {
		c.aborted, c.panicValue = true, panicValue
		if panicValue != nil {
			panic(panicValue) // Still above the callback's frames, so the stack trace shows them.
		}
	})
}
