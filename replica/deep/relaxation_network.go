package deep

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/assocmem/assocmem/internal/kernel"
)

// A rowStack is a sequence of matrices whose rows are padded with zeros for the vector kernels.
type rowStack struct {
	data         []float64
	rows, stride int
}

func newRowStack(layers, rows, columns int) rowStack {
	stride := kernel.Padded(columns)
	return rowStack{make([]float64, layers*rows*stride), rows, stride}
}

func (s *rowStack) row(l, i int) []float64  { return s.data[(l*s.rows+i)*s.stride:][:s.stride] }
func (s *rowStack) layer(l int) []float64   { return s.data[l*s.rows*s.stride:][:s.rows*s.stride] }
func (s *rowStack) at(l, i, j int) *float64 { return &s.data[(l*s.rows+i)*s.stride+j] }

// clone copies in chunks, since the page faults of a large stack would delay cancellation.
func (s *rowStack) clone(ctx context.Context) (rowStack, error) {
	const chunkSize = 1 << 20
	data := make([]float64, 0, len(s.data))
	for chunk := range slices.Chunk(s.data, chunkSize) {
		if err := ctx.Err(); err != nil {
			return rowStack{}, err
		}
		data = append(data, chunk...)
	}
	return rowStack{data, s.rows, s.stride}, nil
}

// A finiteNetwork is one sample of a [Relaxation]. Its weights and gaps are numbered by the spin
// layer that feeds them, from 0.
//
// Given the weights the patterns are independent, and given the spins the units are. So a unit, or a
// layer of a group of patterns, takes all its trials of a sweep at once, while its gaps are in the cache.
type finiteNetwork struct {
	depth, n, m int
	temperature float64 // never −0
	source      *rand.PCG
	rng         *rand.Rand // draws from source

	weights rowStack  // (l, j, i): J/√N, from spin j of layer l to unit i of layer l+1
	gaps    rowStack  // (l, i, μ): of unit i of layer l+1
	spins   rowStack  // (l, i, μ)
	scratch []float64 // as long as any row

	// A Metropolis trial whose uniform number starts with the byte b is rejected if ΔH > maxAcceptedCost[b].
	maxAcceptedCost [256]float64
}

const (
	rotationStd      = 0.1 // the standard deviation of the angle of a bond move
	patternGroupSize = 64  // patterns that try the same spins at the same time
)

func newFiniteNetwork(ctx context.Context, r Relaxation, sample uint64) (*finiteNetwork, error) {
	// Consecutive seeds are poor states for PCG, so they are scrambled first.
	scramble := rand.NewPCG(r.Seed, sample)
	source := rand.NewPCG(scramble.Uint64(), scramble.Uint64())
	net := &finiteNetwork{
		depth: r.Depth, n: r.N, m: r.M, temperature: math.Abs(r.T), source: source, rng: rand.New(source),
		weights: newRowStack(r.Depth, r.N, r.N),
		gaps:    newRowStack(r.Depth, r.N, r.M),
		spins:   newRowStack(r.Depth+1, r.N, r.M),
		scratch: make([]float64, kernel.Padded(max(r.N, r.M))),
	}
	net.maxAcceptedCost[0] = math.Inf(1)
	for b := 1; b < len(net.maxAcceptedCost); b++ {
		net.maxAcceptedCost[b] = r.T * math.Log(256/float64(b))
	}
	for l := range r.Depth + 1 {
		for i := range r.N {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for mu := range r.M {
				*net.spins.at(l, i, mu) = float64(source.Uint64()>>63)*2 - 1
			}
			if l > 0 {
				net.drawUnit(l-1, i)
			}
		}
	}
	return net, nil
}

// drawUnit gives a unit uniform weights on the sphere, and the gaps that follow from them.
func (net *finiteNetwork) drawUnit(l, i int) {
	direction, gaps := net.scratch[:net.n], net.gaps.row(l, i)
	for j := range direction {
		direction[j] = net.rng.NormFloat64()
	}
	norm := math.Sqrt(kernel.Dot(direction, direction))
	for j, w := range direction {
		*net.weights.at(l, j, i) = w / norm
		kernel.Axpby(gaps, 1, gaps, w/norm, net.spins.row(l, j))
	}
	kernel.Product(gaps, gaps, net.spins.row(l+1, i))
}

// gapEnergy returns Σ min(r, 0)².
func gapEnergy(r []float64) float64 { return kernel.Hinge(r, r, r, 0, r, 0, r) }

func (net *finiteNetwork) energy() float64 { return gapEnergy(net.gaps.data) }

func (net *finiteNetwork) sweep(ctx context.Context) error {
	for l := 1; l < net.depth; l++ {
		for first := 0; first < net.m; first += patternGroupSize {
			for range net.n {
				if err := ctx.Err(); err != nil {
					return err
				}
				net.trySpin(l, net.rng.IntN(net.n), first)
			}
		}
	}
	for l := range net.depth {
		for i := range net.n {
			if err := ctx.Err(); err != nil {
				return err
			}
			net.rotateWeights(l, i, net.n)
		}
	}
	return nil
}

// trySpin makes a Metropolis trial on spin j of layer l, in each pattern of the group that starts at first.
func (net *finiteNetwork) trySpin(l, j, first int) {
	stride, weights := net.gaps.stride, net.weights.row(l, j)[:net.n]
	nextGaps, nextSpins := net.gaps.layer(l)[first:], net.spins.layer(l + 1)[first:]
	spins := net.spins.row(l, j)[first:min(first+patternGroupSize, stride)]
	gaps, costs := net.gaps.row(l-1, j)[first:min(first+patternGroupSize, net.m)], net.scratch[:len(spins)]
	kernel.Affine(costs, -2, spins, 0)
	kernel.HingeChange(costs, nextGaps, nextSpins, stride, weights, costs)

	var bytes uint64
	for p, gap := range gaps {
		// One random byte decides nearly every trial at low T.
		bytes >>= 8
		if p%8 == 0 {
			bytes = net.source.Uint64()
		}
		cost, b := costs[p]+gap*math.Abs(gap), uint8(bytes)
		if cost > net.maxAcceptedCost[b] || cost > 0 && float64(b)+net.rng.Float64() >= 256*math.Exp(-cost/net.temperature) {
			continue
		}
		step := -2 * spins[p]
		for i, w := range weights {
			nextGaps[i*stride+p] += step * w * nextSpins[i*stride+p]
		}
		gaps[p], spins[p] = -gap, -spins[p]
	}
}

// rotateWeights makes Metropolis trials on random pairs of the weights of unit i of layer l+1.
func (net *finiteNetwork) rotateWeights(l, i, trials int) {
	stored, spins := net.gaps.row(l, i), net.spins.row(l+1, i)
	gaps, trial, energy := stored, net.scratch[:len(stored)], gapEnergy(stored)
	j, k, sin, cos := net.proposeRotation()
	for range trials {
		wj, wk := net.weights.at(l, j, i), net.weights.at(l, k, i)
		x, y := cos**wj-sin**wk, sin**wj+cos**wk
		trialEnergy := kernel.Hinge(trial, gaps, spins, x-*wj, net.spins.row(l, j), y-*wk, net.spins.row(l, k))
		// Drawing the next proposal before the acceptance test lets the CPU overlap it with the pass above.
		j, k, sin, cos = net.proposeRotation()
		if trialEnergy-energy <= net.temperature*net.rng.ExpFloat64() {
			*wj, *wk = x, y
			gaps, trial, energy = trial, gaps, trialEnergy
		}
	}
	copy(stored, gaps)
}

// proposeRotation draws two different weights and an angle.
func (net *finiteNetwork) proposeRotation() (j, k int, sin, cos float64) {
	first, rest := bits.Mul64(net.source.Uint64(), uint64(net.n))
	second, _ := bits.Mul64(rest, uint64(net.n-1))
	j, k = int(first), int(second)
	if k == j {
		k = net.n - 1
	}
	// The error of the series is angle⁷/2400. It is odd and gives a true rotation, so detailed balance is exact.
	angle := rotationStd * net.rng.NormFloat64()
	square := angle * angle
	tanHalf := angle * (1./2 + square*(1./24+square*(1./240)))
	sin = 2 * tanHalf / (1 + tanHalf*tanHalf)
	return j, k, sin, 1 - sin*tanHalf
}
