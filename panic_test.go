package assocmem_test

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
	"github.com/assocmem/assocmem/replica"
	"github.com/assocmem/assocmem/replica/deep"
)

// A panic in a callback must reach the caller with its own value, whichever worker made the call.
// synctest fails if a goroutine remains blocked afterwards.
func TestPanicInACallbackReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	network := check.Must(mhn.New(check.Must(patterns.Gaussian{K: 60, N: 8}.Solve()).Data, mhn.Euclidean))
	type progress = func(done, total int)
	for name, solve := range map[string]func(context.Context, progress) (any, error){
		"Quench": func(ctx context.Context, p progress) (any, error) {
			return mhn.Quench{Network: network, Betas: []float64{0.5, 1}, Progress: p}.Solve(ctx)
		},
		"Lines": func(ctx context.Context, p progress) (any, error) {
			return dam.Lines{P: 3, Progress: p}.Solve(ctx)
		},
		"Recall": func(ctx context.Context, p progress) (any, error) {
			return sim.Recall{P: 2, N: 64, K: 4, Samples: 32, Progress: p}.Solve(ctx)
		},
		"Relaxation": func(ctx context.Context, p progress) (any, error) {
			return deep.Relaxation{Depth: 2, N: 8, M: 8, T: 0.1, Wait: 8, Sweeps: 8, Samples: 8, Progress: p}.Solve(ctx)
		},
		"Continuation": func(ctx context.Context, p progress) (any, error) {
			f := func(dst, x []float64, t float64) { p(0, 0); dst[0] = math.Tanh(x[0] / t) }
			return replica.Continuation{Equations: replica.Equations{Map: f, Start: []float64{1}, Param: 0.5}, To: 0.9, Workers: 4}.Solve(ctx)
		},
	} {
		var callCount atomic.Int64
		check.Must(solve(t.Context(), func(int, int) { callCount.Add(1) }))
		random := rand.New(rand.NewPCG(9, 0))
		for range 10 {
			// The number of calls may depend on the schedule.
			failingCall := 1 + random.Int64N(max(1, callCount.Load()/2))
			synctest.Test(t, func(t *testing.T) {
				defer func() {
					if value := recover(); value != name {
						t.Errorf("%s: recovered %v from a panic in call %d", name, value, failingCall)
					}
				}()
				var calls atomic.Int64
				check.Must(solve(t.Context(), func(int, int) {
					if calls.Add(1) == failingCall {
						panic(name)
					}
				}))
			})
		}
	}
}
