package parallel_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/parallel"
)

func TestForRunsEachTaskOnceAndCountsIt(t *testing.T) {
	for workers := 1; workers <= 4; workers++ {
		runs, last := make([]int, 1000), 0
		counter := parallel.NewCounter(len(runs), func(done, _ int) {
			if done != last+1 {
				t.Errorf("progress went from %d to %d", last, done)
			}
			last = done
		})
		err := parallel.For(t.Context(), workers, len(runs), func(_, i int) error {
			runs[i]++
			counter.Add(1)
			return nil
		})
		for i, n := range runs {
			if n != 1 || err != nil {
				t.Fatalf("%d workers: task %d ran %d times, error %v", workers, i, n, err)
			}
		}
	}
}

func TestForReturnsTheErrorOfTheLowestIndex(t *testing.T) {
	for workers := 1; workers <= 4; workers++ {
		err := parallel.For(t.Context(), workers, 1000, func(_, i int) error {
			if i < 40 {
				return nil
			}
			return fmt.Errorf("task %d", i)
		})
		if err == nil || err.Error() != "task 40" {
			t.Errorf("%d workers: result %v, expected task 40", workers, err)
		}
	}
}

func TestForStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	runs := 0
	err := parallel.For(ctx, 1, 10, func(_, _ int) error {
		runs++
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) || runs != 1 {
		t.Errorf("result %v after %d tasks, expected cancellation after 1", err, runs)
	}
}

func TestWorkers(t *testing.T) {
	cores := runtime.GOMAXPROCS(0)
	for requested, expected := range map[int]int{0: cores, 1: 1, 1 << 30: cores} {
		if actual, err := parallel.Workers(requested); actual != expected || err != nil {
			t.Errorf("Workers(%d) = %d, %v, expected %d", requested, actual, err, expected)
		}
	}
	if _, err := parallel.Workers(-1); !errors.Is(err, assocmem.ErrInput) {
		t.Errorf("Workers(-1): result %v, expected ErrInput", err)
	}
}
