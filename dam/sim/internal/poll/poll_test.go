package poll

import (
	"context"
	"errors"
	"testing"
)

func TestForVisitsInOrderUntilCancelled(t *testing.T) {
	for _, termCount := range []int{1, 1000, 1 << 30} {
		const cancelAt = 10_000
		ctx, cancel := context.WithCancel(t.Context())
		visitCount := 0
		err := For(ctx, 1<<30, termCount, func(i int) {
			if i != visitCount {
				t.Fatalf("index %d, expected %d", i, visitCount)
			}
			if i == cancelAt {
				cancel()
			}
			visitCount++
		})
		cancel()
		if !errors.Is(err, context.Canceled) || visitCount > cancelAt+Period(termCount) {
			t.Errorf("%d visits and the error %v, expected cancellation within %d visits of %d", visitCount, err, Period(termCount), cancelAt)
		}
	}
}
