package rs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/glass"
	"github.com/assocmem/assocmem/internal/numeric"
)

// Theory holds the terms of a learning rule, as dam.Theory and dam.Activity document them.
type Theory struct {
	Classes             []Class
	Kernel              Kernel  // Nil for p ≥ 3.
	NoisePerLoad, Noise float64 // Δ² = NoisePerLoad·α + Noise, including that of the Hebb rule.
	Mean, Stiffness     float64
}

// Class has the fields of dam.Class.
type Class struct{ Weight, Entry, Readout, Transverse float64 }

// Kernel is dam.Kernel for [KernelTerms].
type Kernel func(alpha float64) (func(response float64) KernelTerms, error)

// KernelTerms has the fields of dam.KernelTerms.
type KernelTerms struct{ Signal, Reaction, Slope, Variance, Entropy float64 }

// A rule is the memory of order p with the given terms. It implements [Retrieval].
type rule struct {
	Theory
	p          int
	covariance glass.Covariance

	zeroLoadSignal float64       // The factor a at α = 0.
	maxEntry       float64       // The largest |η|.
	minEntry       float64       // The smallest |η| > 0 of a class whose weight can change the shape of an isotherm.
	fourier        *fourierTable // Nil with few classes, or with a constraint on the activity.
	spinodal       func() (Spinodal, error)
}

const (
	// minKernelLoad stands in for smaller loads in a kernel, whose terms are then scaled to the actual load.
	minKernelLoad = 1e-18

	maxKernelLoad = 1e100 // Its products with a kernel's other factors do not overflow.

	// A class contributes about Weight/|η| to the response. Below this, it cannot cause a fold.
	minResponseContribution = 0.02
)

// NewModel returns the memory with the order of hebb and the terms of a rule.
func NewModel(hebb *Hebb, theory Theory) (Model, error) {
	r := &rule{Theory: theory, p: hebb.P, covariance: hebb.Covariance, minEntry: 1}
	if r.Stiffness == 0 {
		r.Classes = mergeMirrorClasses(r.Classes)
	}
	if r.Stiffness == 0 && len(r.Classes) >= minFourierClassCount {
		r.fourier = newFourierTable(r.Classes)
	}
	for _, c := range r.Classes {
		entry := math.Abs(c.Entry)
		r.maxEntry = max(r.maxEntry, entry)
		if entry > 0 && c.Weight > minResponseContribution*entry {
			r.minEntry = min(r.minEntry, entry)
		}
	}
	kernel, err := r.bindKernel(0)
	if err != nil {
		return Model{}, err
	}
	terms := kernel.evaluate(0)
	if !(terms.Signal > 0 && terms.Slope >= 0 && numeric.AllFinite(terms.Signal, terms.Reaction, terms.Slope, terms.Variance, terms.Entropy)) {
		return Model{}, fmt.Errorf("the rule's Kernel gives %+v at Alpha = %v and C = 0, expected finite terms, Signal > 0 and Slope ≥ 0: %w", terms, kernel.alpha, assocmem.ErrInput)
	}
	r.zeroLoadSignal, r.spinodal = terms.Signal, sync.OnceValues(r.findSpinodal)
	if r.Kernel == nil {
		scaled := *hebb
		scaled.LoadFactor = r.NoisePerLoad
		return Model{r, &scaled}, nil
	}
	return Model{r, &RuleGlass{r}}, nil
}

// mergeMirrorClasses merges the classes with the entries η and −η, whose fields are opposite if θ = 0.
func mergeMirrorClasses(classes []Class) []Class {
	classes = slices.SortedFunc(slices.Values(classes), func(a, b Class) int { return cmp.Compare(math.Abs(a.Entry), math.Abs(b.Entry)) })
	var merged []Class
	for _, c := range classes {
		if c.Entry < 0 {
			c.Entry, c.Readout = -c.Entry, -c.Readout
		}
		if len(merged) == 0 || merged[len(merged)-1].Entry != c.Entry {
			merged = append(merged, c)
			continue
		}
		last := &merged[len(merged)-1]
		last.Weight += c.Weight
		last.Readout += (c.Readout - last.Readout) * divideOrZero(c.Weight, last.Weight)
		last.Transverse += (c.Transverse - last.Transverse) * divideOrZero(c.Weight, last.Weight)
	}
	return merged
}

// computeCouplingVariance returns Δ².
func (r *rule) computeCouplingVariance(alpha float64) float64 { return r.NoisePerLoad*alpha + r.Noise }

// A boundKernel is the kernel at one load, of at least minKernelLoad.
type boundKernel struct {
	alpha    float64
	evaluate func(response float64) KernelTerms
}

func evaluateAbsentKernel(float64) KernelTerms { return KernelTerms{Signal: 1} }

func (r *rule) bindKernel(alpha float64) (k boundKernel, err error) {
	k = boundKernel{max(alpha, minKernelLoad), evaluateAbsentKernel}
	switch {
	case r.Kernel == nil:
	case alpha > maxKernelLoad:
		err = fmt.Errorf("the load is %v, expected at most %g for a pairwise rule: %w", alpha, maxKernelLoad, assocmem.ErrTooLarge)
	default:
		k.evaluate, err = r.Kernel(k.alpha)
	}
	return k, err
}

const (
	// Above this C²R′/α the response is so near a pole of the kernel that σ² gives R′ more accurately.
	minPoleAmplification = 1e4

	// A kernel with a smaller D/R′ has no noise at T = 0, up to rounding.
	minVarianceRatio = 1e-24
)

// describe returns the state with the signal u and the variance v, whose averages are given.
func (r *rule) describe(kernel boundKernel, alpha, t, u, v float64, a *averages) State {
	n, q, response, couplingVariance := a.n.value, min(a.q, 1), a.response.value, r.computeCouplingVariance(alpha)
	terms := kernel.evaluate(response)
	kernelVariance := max(0, v-couplingVariance*r.covariance.Slope(q)/2)
	weighted := weighTerms(terms, kernel.alpha)
	residual := math.Abs(weighted.computeResidual(alpha, kernelVariance, q, n)) / max(1, v)

	scale := alpha / kernel.alpha
	slope, reaction, entropy := scale*terms.Slope, scale*terms.Reaction, scale*terms.Entropy/2
	if perSlope := weighted.combine(q, n); response*response*weighted.slope > minPoleAmplification*weighted.weight() && perSlope > q/2 {
		slope = kernelVariance * weighted.slope / perSlope
	}
	if weighted.weight() == 0 { // The limit α → 0 at the pole.
		reaction, entropy = 0, 0
	}
	s := State{
		M: a.m.value, Q: q, Conjugate: divideOrZero(kernelVariance, t), Entropy: a.entropy + entropy, Replicon: 1, Residual: residual,
		Energy: -u*n/float64(r.p) - reaction/2,
	}
	if kernelVariance > 0 {
		s.Energy -= response * kernelVariance / 2
	}
	if r.Stiffness > 0 {
		s.Energy += a.theta.value / (2 * r.Stiffness) * a.theta.value
	}
	s.FreeEnergy = s.Energy - t*s.Entropy
	if slope > 0 {
		s.Replicon -= divideOrZero(slope*a.quartic, t)
	}
	if couplingVariance > 0 {
		s = addRandomCouplings(s, r.covariance, couplingVariance, t, FieldMoments{Response: response, Quartic: a.quartic})
	}
	if t == 0 && q > 0 && (couplingVariance > 0 || alpha+v > 0 && weighted.variance > minVarianceRatio*weighted.slope) {
		s.Replicon = math.Inf(-1) // Even if the response has underflowed.
	}
	s = s.complete(t)
	if u > 0 {
		s.Residual = max(s.Residual, math.Abs(u-terms.Signal*Signal(r.p, n))/max(1, u))
		s.Trusted = s.Trusted && float64(r.p-1)*Signal(r.p, n)/n*a.transverse < 1
	}
	return s
}
