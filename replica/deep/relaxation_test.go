package deep

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
)

func newTestNetwork(t testing.TB, r Relaxation) *finiteNetwork {
	t.Helper()
	net, err := newFiniteNetwork(t.Context(), r, 0)
	if err != nil {
		t.Fatal(err)
	}
	return net
}

// computeEnergyDirectly computes H from the spins and weights alone.
func computeEnergyDirectly(net *finiteNetwork) (energy float64) {
	for l := range net.depth {
		for i := range net.n {
			for mu := range net.m {
				field := 0.0
				for j := range net.n {
					field += *net.weights.at(l, j, i) * *net.spins.at(l, j, mu)
				}
				if gap := field * *net.spins.at(l+1, i, mu); gap < 0 {
					energy += gap * gap
				}
			}
		}
	}
	return energy
}

// hiddenState packs the hidden spins of pattern 0 into bits, and setHiddenState unpacks them.
func hiddenState(net *finiteNetwork) (state int) {
	for site := range (net.depth - 1) * net.n {
		if *net.spins.at(1+site/net.n, site%net.n, 0) > 0 {
			state |= 1 << site
		}
	}
	return state
}

func setHiddenState(net *finiteNetwork, state int) {
	for site := range (net.depth - 1) * net.n {
		*net.spins.at(1+site/net.n, site%net.n, 0) = float64(state>>site&1)*2 - 1
	}
}

// Each of the 64 states must leave for each neighbour at the Metropolis rate of the true energies,
// which is detailed balance, and for no other state.
func TestSpinTrialsKeepDetailedBalance(t *testing.T) {
	const sites = 6
	r := Relaxation{Depth: 3, N: 3, M: 2, T: 0.7, Seed: 3}
	var energies, visits [1 << sites]float64
	var moves [1 << sites][1 << sites]float64
	probe, net := newTestNetwork(t, r), newTestNetwork(t, r)
	for state := range energies {
		setHiddenState(probe, state)
		energies[state] = computeEnergyDirectly(probe)
	}
	for range 400_000 {
		from := hiddenState(net)
		site := net.rng.IntN(sites)
		net.trySpin(1+site/r.N, site%r.N, 0)
		visits[from]++
		moves[from][hiddenState(net)]++
	}
	for from := range moves {
		stays := visits[from]
		for site := range sites {
			to := from ^ 1<<site
			expected := visits[from] * min(1, math.Exp((energies[from]-energies[to])/r.T)) / sites
			if got := moves[from][to]; math.Abs(got-expected) > 4*math.Sqrt(expected)+3 {
				t.Errorf("%06b → %06b happened %v times, expected about %.1f", from, to, got, expected)
			}
			stays -= moves[from][to]
		}
		check.Close(t, "trials that changed nothing", moves[from][from], stays, 0)
	}
}

// A unit with two weights is an angle. The flux between two arcs must be the same both ways, and
// the time spent on each must be its Boltzmann weight.
func TestBondTrialsKeepDetailedBalance(t *testing.T) {
	const arcs, batches, trials, points = 8, 40, 40_000, 4000
	r := Relaxation{Depth: 1, N: 2, M: 5, T: 2, Seed: 1}
	probe, net := newTestNetwork(t, r), newTestNetwork(t, r)
	arc := func(net *finiteNetwork) int {
		return int((math.Atan2(*net.weights.at(0, 1, 0), *net.weights.at(0, 0, 0))/math.Pi+1)*arcs/2) % arcs
	}
	var weights [arcs]float64
	total := 0.0
	for k := range points {
		*probe.weights.at(0, 1, 0), *probe.weights.at(0, 0, 0) = math.Sincos(2 * math.Pi * (float64(k) + 0.5) / points)
		w := math.Exp(-computeEnergyDirectly(probe) / r.T)
		weights[arc(probe)] += w
		total += w
	}
	var shares [arcs][batches]float64
	var flux [arcs][arcs]float64
	for batch := range batches {
		for range trials {
			from := arc(net)
			net.rotateWeights(0, 0, 1)
			shares[from][batch] += 1. / trials
			flux[from][arc(net)]++
		}
	}
	for a := range arcs {
		mean, std := stat.MeanStdDev(shares[a][:], nil)
		check.Close(t, "fraction of time on an arc", mean, weights[a]/total, 4*stat.StdErr(std, batches))
		forth, back := flux[a][(a+1)%arcs], flux[(a+1)%arcs][a]
		check.Close(t, "net flux", forth-back, 0, 4*math.Sqrt(forth+back))
	}
}

// With N = 2 and Depth = 2 the partition function is a sum over the hidden spins of a product of
// integrals over one angle each.
func exactEnergyOfTinyNetwork(net *finiteNetwork, temperature float64) float64 {
	const points = 400
	var partition, total float64
	for state := range 1 << (2 * net.m) {
		for site := range 2 * net.m {
			*net.spins.at(1, site%2, site/2) = float64(state>>site&1)*2 - 1
		}
		weight, energy := 1.0, 0.0
		for unit := range 4 {
			l, i := unit/2, unit%2
			var z, e float64
			for k := range points {
				sin, cos := math.Sincos(2 * math.Pi * float64(k) / points)
				h := 0.0
				for mu := range net.m {
					gap := min(0, *net.spins.at(l+1, i, mu)*(cos**net.spins.at(l, 0, mu)+sin**net.spins.at(l, 1, mu)))
					h += gap * gap
				}
				w := math.Exp(-h / temperature)
				z, e = z+w, e+h*w
			}
			weight, energy = weight*z, energy+e/z
		}
		partition, total = partition+weight, total+weight*energy
	}
	return total / partition
}

func TestSweepsReachTheBoltzmannEnergy(t *testing.T) {
	if testing.Short() {
		t.Skip("a long simulation")
	}
	const batches, sweeps = 40, 40_000
	r := Relaxation{Depth: 2, N: 2, M: 3, T: 0.8, Seed: 2}
	net, means := newTestNetwork(t, r), make([]float64, batches)
	for batch := range means {
		for range sweeps {
			if err := net.sweep(t.Context()); err != nil {
				t.Fatal(err)
			}
			means[batch] += net.energy() / sweeps
		}
	}
	check.Close(t, "cached energy after all sweeps", net.energy(), computeEnergyDirectly(net), 1e-10)
	mean, std := stat.MeanStdDev(means, nil)
	expected, stdErr := exactEnergyOfTinyNetwork(net, r.T), stat.StdErr(std, batches)
	t.Logf("H = %.4f ± %.4f, exactly %.4f", mean, stdErr, expected)
	check.Close(t, "H − exact", mean-expected, 0, min(4*stdErr, 0.02))
}

// When every move is accepted, each trial shrinks a correlation by a known factor.
func TestRelaxationAtInfiniteTemperature(t *testing.T) {
	if testing.Short() {
		t.Skip("a long simulation")
	}
	r := Relaxation{Depth: 3, N: 9, M: 70, T: 1e300, Wait: 2, Sweeps: 60, Samples: 64}
	c, err := r.Solve(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	n := float64(r.N)
	bond := math.Pow(1+2/n*math.Expm1(-rotationStd*rotationStd/2), n)
	spin := math.Pow(1-2/n, n)
	for k, time := range c.Energy.Times {
		within := func(what string, h History, expected float64) {
			check.Close(t, fmt.Sprint(what, " at t = ", time), h.Mean[k], expected, 4.5*h.StdErr[k])
		}
		within("energy", c.Energy, 0.5)
		for l := 1; l <= r.Depth; l++ {
			within("C_bond", c.Bond(l), math.Pow(bond, float64(time)))
			if l < r.Depth {
				within("C_spin", c.Spin(l), math.Pow(spin, float64(time)))
			}
		}
	}
}

func TestTheCentreRelaxesFirst(t *testing.T) {
	if testing.Short() {
		t.Skip("a long simulation")
	}
	c, err := Relaxation{Depth: 8, N: 16, M: 80, T: 0.015, Wait: 200, Sweeps: 200}.Solve(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	last := c.Energy.Len() - 1
	for _, pair := range [][2]History{{c.Spin(1), c.Spin(4)}, {c.Spin(7), c.Spin(4)}, {c.Bond(1), c.Bond(4)}} {
		edge, centre := pair[0], pair[1]
		if edge.Mean[last]-centre.Mean[last] < 3*math.Hypot(edge.StdErr[last], centre.StdErr[last]) {
			t.Errorf("C is %v at the edge and %v in the centre", edge.Mean[last], centre.Mean[last])
		}
	}
}

func TestRelaxationOverFullDomain(t *testing.T) {
	check.Property(t, func(rt *rapid.T) {
		r := Relaxation{
			Depth: rapid.IntRange(1, 4).Draw(rt, "Depth"), N: rapid.IntRange(2, 11).Draw(rt, "N"), M: rapid.IntRange(1, 90).Draw(rt, "M"),
			T:    rapid.SampledFrom([]float64{0, math.Copysign(0, -1), 5e-324, 1e-300, 0.015, 1, math.MaxFloat64}).Draw(rt, "T"),
			Wait: rapid.IntRange(0, 3).Draw(rt, "Wait"), Sweeps: rapid.IntRange(1, 12).Draw(rt, "Sweeps"),
			Samples: 3, Seed: rapid.Uint64().Draw(rt, "Seed"), Workers: 1,
		}
		done := 0
		r.Progress = func(n, _ int) { done = n }
		c, err := r.Solve(t.Context())
		if err != nil || done != 3*(r.Wait+r.Sweeps) || c.Energy.Times[c.Energy.Len()-1] != r.Sweeps {
			rt.Fatalf("error %v after %d sweeps, times %v", err, done, c.Energy.Times)
		}
		if c.Bond(0).Len()+c.Bond(r.Depth+1).Len()+c.Spin(0).Len()+c.Spin(r.Depth).Len() > 0 {
			rt.Errorf("a layer that does not move has a history")
		}
		for l := 1; l <= r.Depth; l++ {
			for _, h := range []History{c.Bond(l), c.Spin(l)} {
				for k := range h.Times {
					check.Close(rt, "correlation", h.Mean[k], 0, 1+1e-12)
					check.Close(rt, "standard error", h.StdErr[k], 0.5, 0.5)
				}
			}
		}
		r.Workers = 2
		if again, _ := r.Solve(t.Context()); !reflect.DeepEqual(again, c) {
			rt.Errorf("the result depends on Workers")
		}

		net := newTestNetwork(t, r)
		for range r.Sweeps {
			before := net.energy()
			if err := net.sweep(t.Context()); err != nil || r.T < 1e-200 && net.energy() > before+1e-12 {
				rt.Fatalf("H went from %v to %v, error %v", before, net.energy(), err)
			}
		}
		check.Close(rt, "cached energy", net.energy(), computeEnergyDirectly(net), 1e-12)
	})
}

func TestRelaxationErrors(t *testing.T) {
	for expected, changes := range map[error][]func(*Relaxation){
		assocmem.ErrInput: {
			func(r *Relaxation) { *r = Relaxation{} }, func(r *Relaxation) { r.N = 1 }, func(r *Relaxation) { r.M = 0 },
			func(r *Relaxation) { r.T = -1 }, func(r *Relaxation) { r.T = math.NaN() }, func(r *Relaxation) { r.T = math.Inf(1) },
			func(r *Relaxation) { r.Wait = -1 }, func(r *Relaxation) { r.Sweeps = 0 }, func(r *Relaxation) { r.Samples = 1 },
			func(r *Relaxation) { r.Workers = -1 },
		},
		assocmem.ErrTooLarge: {
			func(r *Relaxation) { r.N = math.MaxInt }, func(r *Relaxation) { r.M = math.MaxInt }, func(r *Relaxation) { r.Depth = math.MaxInt },
			func(r *Relaxation) { r.Wait = math.MaxInt }, func(r *Relaxation) { r.Samples = math.MaxInt },
		},
	} {
		for _, change := range changes {
			r := Relaxation{Depth: 2, N: 4, M: 4, Sweeps: 1}
			change(&r)
			if _, err := r.Solve(t.Context()); !errors.Is(err, expected) {
				t.Errorf("%+v: error %v, expected %v", r, err, expected)
			}
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	endless := Relaxation{Depth: 2, N: 4, M: 4, Sweeps: 1e9, Progress: func(int, int) { cancel() }}
	if _, err := endless.Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v after cancellation", err)
	}
}

// The records of the longest and deepest run take 300 MB, which must not be allocated before the first sweep.
func TestRelaxationDoesNoWorkAfterCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	allocationCount := testing.AllocsPerRun(1, func() {
		if _, err := (Relaxation{Depth: 1 << 17, N: 2, M: 1, Sweeps: 1e9, Samples: 2}).Solve(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("error %v, expected cancellation", err)
		}
	})
	if allocationCount > 100 {
		t.Errorf("%v allocations, expected at most 100", allocationCount)
	}
	stack := newRowStack(1, 1, 1)
	if _, err := stack.clone(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("clone: error %v, expected cancellation", err)
	}
}

func BenchmarkRelaxation(b *testing.B) {
	for b.Loop() {
		r := Relaxation{Depth: 10, N: 20, M: 200, T: 0.015, Wait: 1000, Sweeps: 1000, Samples: 2, Workers: 1}
		if _, err := r.Solve(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}
