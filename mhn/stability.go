package mhn

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn/internal/fixedpoint"
)

// Stability is the spectrum of the map's Jacobian at a fixed point. Its eigenvalues, the gains,
// are those of
//
//	β (diag(w) − wwᵀ) G,   or of   β C,   C = Σ w (ξ − x)(ξ − x)ᵀ.
//
// The Hessian of the energy is 1 − βC, so the point is stable if every gain is below 1.
type Stability struct {
	Network *Network
	Beta    float64   // Inverse temperature, β ≥ 0.
	W       []float64 // The weights of the point.
	Modes   int       // The minimum number of gains to return; 0 means just enough to give the index.
}

// A Spectrum holds the largest gains of a point, and their directions.
type Spectrum struct {
	Gain  float64 // The largest gain.
	Index int     // The number of gains above 1: 0 for an attractor, 1 for a pass between two.

	// Gains lists, the largest first, all those above 1, the next one, and more up to Modes.
	// It leaves out those that are zero, or below 1e-12 of the largest.
	Gains []float64
	// Directions has a row for each of Gains: a change of weights δw, which sums to zero and moves
	// x by the unit vector Σ δw ξ. It is nil if Gains is empty.
	Directions *mat.Dense

	// Residual is the largest change that the map makes to a weight. Unless it is small,
	// W is not a fixed point.
	Residual float64
}

// Solve returns the gains to about 1e-10 of the largest. It never forms a matrix, and takes
// some tens of products with the patterns for the first gain, and a few for each further one.
func (s Stability) Solve(ctx context.Context) (Spectrum, error) {
	w, err := s.Network.checkWeights("W", s.W)
	if err = cmp.Or(err, checkBetas(s.Beta), input.OptionalCount("Modes", s.Modes, math.MaxInt)); err != nil {
		return Spectrum{}, err
	}
	// The modes do not depend on β, which may be 0.
	set := s.Network.set
	r := fixedpoint.NewRefiner(set, 1/set.Radius2, nil)
	r.SetWeights(w)
	variance := r.Variance()
	trace := set.LimitBeta(s.Beta) * variance
	modes, err := r.Modes(ctx, 1/trace, s.Modes)
	if err != nil {
		return Spectrum{}, err
	}
	var spectrum Spectrum
	if len(modes) > 0 {
		spectrum = Spectrum{Gain: modes[0].Value * trace, Directions: mat.NewDense(len(modes), len(w), nil)}
	}
	for i, mode := range modes {
		spectrum.Gains = append(spectrum.Gains, mode.Value*trace)
		if spectrum.Gains[i] > 1 {
			spectrum.Index++
		}
		change := spectrum.Directions.RawRowView(i)
		r.WeightChange(change, mode.Vector)
		floats.Scale(math.Copysign(1/(mode.Value*variance), slices.Max(change)+slices.Min(change)), change)
	}
	image := make([]float64, len(w))
	r.SetBeta(s.Beta)
	r.Weights(image, r.Point(), r.Origin)
	spectrum.Residual = floats.Distance(image, w, math.Inf(1))
	return spectrum, nil
}
