package hierarchy

import (
	"math"

	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

// A fixed point that favours one block of level l has l + 1 different weights. Shell j < l holds the
// patterns that share the block of level j with it, and no smaller one. Let P_j be β times the
// weight of one of them, and M_j β times that of the whole block of level j. Then
//
//	log P_{j−1} − Λ_{j−1} P_{j−1} = log P_j − Λ_j P_j − (q_j − q_{j−1}) M_j,
//
// where Λ_j = N_j I_j is the eigenvalue of the Gram matrix that splits a block of level j.
// β does not appear. So the gap log(P_l/P_{l−1}) gives each shell in turn, from the inside out,
// and finally β = M_0. The modes within shell j have eigenvalues up to Λ_j P_j, which selects the root.

// A blockSpectrum holds N_j, Λ_j and q_j − q_{j−1} of one level.
type blockSpectrum struct{ size, eigenvalue, overlapStep float64 }

// A branch is the curve of the fixed points that favour one block of its last level, parametrised by the gap.
type branch struct {
	blocks      []blockSpectrum
	spinodalGap float64 // the gap at the spinodal
	spinodal    float64
}

// A branchPoint is one fixed point of a branch.
type branchPoint struct {
	beta, slope float64 // β and its derivative by the gap
	potential   float64 // β(Φ − Φ of the uniform state)
}

func newBranch(blocks []blockSpectrum) (branch, error) {
	// Above maxGap the other blocks have negligible weight, and β increases with the gap. If it still
	// does at minGap, the branch leaves its parent in a pitchfork, at the gap 0.
	const minGap, ratio = 1e-6, 0.97
	b, maxGap := branch{blocks: blocks}, 40+2*math.Log(blocks[0].size)
	slope := roots.NoError(func(gap float64) float64 { return b.evaluate(gap).slope })
	bracket, found, err := roots.ExpandBracket(slope, maxGap, b.evaluate(maxGap).slope, roots.Geometric(maxGap, ratio, minGap))
	if found {
		b.spinodalGap, err = bracket.FindRoot(slope, 0)
	}
	b.spinodal = b.evaluate(b.spinodalGap).beta
	return b, err
}

// solveInnermostShell returns Λ_{l−1} P_l, which is gap/(1 − exp(−gap)), and its derivative minus ½.
func solveInnermostShell(gap float64) (x, slopeExcess float64) {
	switch {
	case gap == 0:
		return 1, 0
	case gap < 0.01:
		return -gap / math.Expm1(-gap), gap / 6 * (1 - gap*gap/30)
	}
	x = -gap / math.Expm1(-gap)
	return x, x*(1-x*math.Exp(-gap))/gap - 0.5
}

func (b branch) evaluate(gap float64) branchPoint {
	l := len(b.blocks) - 1
	block, parent := b.blocks[l], b.blocks[l-1]
	x, slopeExcess := solveInnermostShell(gap)
	logEigenvalue := math.Log(x) - gap // of the current shell, log(Λ_j P_j)
	eigenvalue := math.Exp(logEigenvalue)
	// inside is M_j, and level is log P_j − Λ_j P_j; each Slope is the derivative by the gap.
	inside := (block.size*x + (parent.size-block.size)*eigenvalue) / parent.eigenvalue
	insideSlope := (block.size*(0.5+slopeExcess) + (parent.size-block.size)*eigenvalue*((0.5+slopeExcess)/x-1)) / parent.eigenvalue
	level, levelSlope := logEigenvalue-eigenvalue-math.Log(parent.eigenvalue), (1-eigenvalue)*((0.5+slopeExcess)/x-1)
	// squares is β² wᵀG w, restricted to the eigenvectors within the current block.
	squares := (block.size*x*x + (parent.size-block.size)*eigenvalue*eigenvalue) / parent.eigenvalue
	for j := l - 1; j > 0; j-- {
		inner, outer := b.blocks[j], b.blocks[j-1]
		level, levelSlope = level-inner.overlapStep*inside, levelSlope-inner.overlapStep*insideSlope
		logEigenvalue = findNegativeRoot(-1 - level - math.Log(outer.eigenvalue))
		eigenvalue = math.Exp(logEigenvalue)
		shell := (outer.size - inner.size) * eigenvalue / outer.eigenvalue
		squares += inner.overlapStep*inside*inside + shell*eigenvalue
		inside, insideSlope = inside+shell, insideSlope-shell*levelSlope/math.Expm1(logEigenvalue)
	}
	// At a fixed point βΦ = log Z − β wᵀG w/2, and the outermost shell shows that log Z = log β − level.
	all := b.blocks[0]
	return branchPoint{inside, insideSlope, math.Log(inside/all.size) - level - (squares/inside+inside*all.eigenvalue/all.size)/2}
}

// findNegativeRoot returns the t < 0 with exp(t) − 1 − t = excess. The function is convex, so Newton's
// method converges monotonically from below.
func findNegativeRoot(excess float64) float64 {
	excess = max(excess, numeric.Epsilon)
	t := -excess - min(1, math.Sqrt(2*excess))
	for {
		slope := math.Expm1(t)
		step := (excess + t - slope) / slope
		t += step
		if !(step > 1e-9*-t) { // Convergence is quadratic, so the next step would be rounding error.
			return t
		}
	}
}

// findPoint returns the point at which an increasing function of the gap is zero, or the spinodal
// if the function is already positive there.
func (b branch) findPoint(increasing roots.Func) (branchPoint, error) {
	bracket, err := roots.NewBracket(increasing, b.spinodalGap, b.spinodalGap+1)
	if err != nil || bracket.FA >= 0 {
		return b.evaluate(b.spinodalGap), err
	}
	if !bracket.HasRoot() {
		bracket, _, err = roots.ExpandBracket(increasing, bracket.B, bracket.FB, roots.Geometric(bracket.B, 4, math.MaxFloat64))
		if err != nil {
			return branchPoint{}, err
		}
	}
	gap, err := bracket.FindRoot(increasing, 0)
	return b.evaluate(gap), err
}

// findInstability returns the β at which the eigenvalue within the block, Λ_l P_l, reaches 1.
func (b branch) findInstability() (float64, error) {
	block, parent := b.blocks[len(b.blocks)-1], b.blocks[len(b.blocks)-2]
	if block.eigenvalue == 0 {
		return math.Inf(1), nil
	}
	point, err := b.findPoint(func(gap float64) (float64, error) {
		x, _ := solveInnermostShell(gap)
		return x*block.eigenvalue - parent.eigenvalue, nil
	})
	return point.beta, err
}

// findEqualPotential returns the β above which Φ exceeds that of the uniform state and all coarser branches.
func (b branch) findEqualPotential(coarser []branch) (float64, error) {
	difference := func(gap float64) (float64, error) {
		point, maxPotential := b.evaluate(gap), 0.0
		for _, c := range coarser {
			if c.spinodal > point.beta {
				continue
			}
			other, err := c.findPoint(func(gap float64) (float64, error) { return c.evaluate(gap).beta - point.beta, nil })
			if err != nil {
				return 0, err
			}
			maxPotential = max(maxPotential, other.potential)
		}
		return point.potential - maxPotential, nil
	}
	// In a pitchfork the difference has a double root at the gap 0, which rounding would displace.
	if b.spinodalGap == 0 {
		const potentialError = 1e-13
		if d, err := difference(0); err != nil || d > -potentialError*(b.spinodal+math.Log(b.blocks[0].size)) {
			return b.spinodal, err
		}
	}
	point, err := b.findPoint(difference)
	return point.beta, err
}
