package distance

import (
	"math"

	"github.com/assocmem/assocmem/internal/kernel"
)

// minSingleStride is the least stride at which float32 rows are faster than float64 ones.
const minSingleStride = 12

// singleProducts lets a State multiply by its patterns in float32, which halves the memory traffic
// that limits it. That is accurate enough for levels of small mass, and for small changes.
type singleProducts struct {
	rows    kernel.Table[float32] // nil Data if float32 is not available
	inUse   bool
	operand []float64
	unit    float64 // of the narrowed operand

	narrowed, sum []float32
	widened       []float64
	sumUnit       float64
	termCount     int // in sum
}

func (p *singleProducts) init(index *Index) {
	if index == nil || !index.singleOK || index.Set.Count < SmallSet || index.Set.Stride() < minSingleStride {
		return
	}
	p.rows = index.rows32()
	p.narrowed, p.sum, p.widened = kernel.Aligned[float32](p.rows.Stride), kernel.Aligned[float32](p.rows.Stride), make([]float64, p.rows.Stride)
}

// singleRoundoff estimates the relative error of the sums of a level in float32, or returns +Inf.
// A logit errs by the rounding of its terms and of the coordinates. Within a level, whose weights
// are comparable, those errors largely cancel.
func (x *State) singleRoundoff(l *level) float64 {
	if x.single.rows.Data == nil || l == &x.levels[0] {
		return math.Inf(1)
	}
	const cancellation = 4
	originNorm := x.Beta * x.index.norms[x.Origin]
	return singleEpsilon * (4 + l.radius*(l.radius/4+math.Sqrt(originNorm/float64(x.Set.Dimension)))) / cancellation
}

// setOperand sets the vector and the precision of the products that follow.
func (x *State) setOperand(v []float64, useSingle bool) {
	p := &x.single
	if p.operand, p.inUse = v, useSingle; useSingle {
		p.unit = max(kernel.MaxAbs(v), 1e-300)
		kernel.Affine(p.widened, 1/p.unit, v, 0)
		kernel.Narrow(p.narrowed, p.widened[:len(v)])
	}
}

// project sets dots = e·operand and norms = |e|², for e = ξ − ξ[Origin].
func (x *State) project(dots, norms []float64, indices []int32) {
	p := &x.single
	if !p.inUse {
		kernel.ProjectRows(dots, norms, x.Set.rows, indices, x.Set.Row(x.Origin), p.operand)
		return
	}
	kernel.ProjectRows(dots, norms, p.rows, indices, p.rows.Row(x.Origin), p.narrowed)
	scale := x.index.scale
	kernel.Affine(dots, scale*p.unit, dots[:len(indices)], 0)
	kernel.Affine(norms, scale*scale, norms[:len(indices)], 0)
}

// addRows adds Σ factors·(ξ − ξ[Origin]) to sum, which is complete only after flushRows.
// It may overwrite the second temporary.
func (x *State) addRows(sum []float64, indices []int32, factors []float64) {
	// Sums in float32 are kept this short, and their factors are scaled into its range.
	const maxTerms, maxRatio = 512, 1e10
	p := &x.single
	if !p.inUse {
		kernel.SumRows(sum, x.Set.rows, indices, factors, x.Set.Row(x.Origin))
		return
	}
	if size := max(kernel.MaxAbs(factors), 1e-300); p.termCount == 0 || p.termCount > maxTerms || size > maxRatio*p.sumUnit {
		x.flushRows(sum)
		p.sumUnit = size
	}
	_, scaled := x.temporaries(len(factors))
	kernel.Affine(scaled, 1/p.sumUnit, factors, 0)
	kernel.SumRows(p.sum, p.rows, indices, scaled, p.rows.Row(x.Origin))
	p.termCount += len(indices)
}

func (x *State) flushRows(sum []float64) {
	if p := &x.single; p.termCount > 0 {
		kernel.Widen(p.widened, p.sum)
		kernel.Axpby(sum, 1, sum, p.sumUnit*x.index.scale, p.widened)
		clear(p.sum)
		p.termCount = 0
	}
}
