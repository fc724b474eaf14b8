// Package poll checks a context in loops whose iterations are too short for a check in each.
package poll

import "context"

const (
	termsPerCheck = 1 << 20 // About a millisecond of scalar work.
	maxPeriod     = 1 << 12 // Covers the fixed cost of an iteration with few terms.
)

// Period returns the number of iterations between two checks, if each sums termCount terms.
func Period(termCount int) int { return min(1+termsPerCheck/termCount, maxPeriod) }

// Range calls visit on consecutive ranges that cover 0 to n − 1, and checks ctx before each and
// at the end. One index costs termCount terms.
func Range(ctx context.Context, n, termCount int, visit func(from, to int)) error {
	period := Period(termCount)
	for from := 0; from < n; from += period {
		if err := ctx.Err(); err != nil {
			return err
		}
		visit(from, min(from+period, n))
	}
	return ctx.Err()
}

// For is [Range] for a function of one index.
func For(ctx context.Context, n, termCount int, visit func(i int)) error {
	return Range(ctx, n, termCount, func(from, to int) {
		for i := from; i < to; i++ {
			visit(i)
		}
	})
}
