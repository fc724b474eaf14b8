package parisi

import (
	"math"
	"sync"

	gauss "gonum.org/v1/gonum/integrate/quad"

	"github.com/assocmem/assocmem/internal/kernel"
)

const (
	stencilRadius = kernel.Taps / 2 // cells on each side of a stencil's centre
	padding       = 32              // cells beyond each end of a grid, which covers the widest convolution
)

// A grid is the points h = (j − zero)·spacing, for 0 ≤ j < n. That of an even function starts at
// h = 0. Functions on it are stored with padding more cells at each end.
type grid struct {
	spacing float64
	zero, n int
}

// newGrid returns a grid with at least the given number of cells to the right of h = 0.
func newGrid(spacing float64, cells int, even bool) grid {
	if even {
		return grid{spacing, 0, roundUpToVectors(cells)}
	}
	n := roundUpToVectors(2 * cells)
	return grid{spacing, n / 2, n}
}

func roundUpToVectors(n int) int { return (n + 7) &^ 7 }

func (g grid) even() bool { return g.zero == 0 }

func (g grid) coarser() grid { return newGrid(2*g.spacing, (g.n-g.zero+1)/2, g.even()) }

// interior drops the padding of f.
func (g grid) interior(f []float64) []float64 { return f[padding : padding+g.n] }

// extend fills some cells of the padding of f: with a line on the right, and with the mirror
// image or a parabola on the left.
func (g grid) extend(f []float64, cells int) {
	right := f[padding+g.n-2:][:cells+2]
	for j, slope := 2, right[1]-right[0]; j < len(right); j++ {
		right[j] = right[j-1] + slope
	}
	if g.even() {
		for j := 1; j <= cells; j++ {
			f[padding-j] = f[padding+j]
		}
		return
	}
	// A fit to separated points limits the amplification of rounding errors.
	const separation = 4
	f0, f1, f2 := f[padding], f[padding+separation], f[padding+2*separation]
	slope, curvature := (f0-f1)/separation, (f0-2*f1+f2)/(2*separation*separation)
	for j := 1; j <= cells; j++ {
		f[padding-j] = f0 + float64(j)*(slope+curvature*float64(j+separation))
	}
}

// An interpolator reads a function between the points of its grid, from the polynomial through the
// cells around the nearest one.
type interpolator struct {
	shift   int
	weights kernel.Stencil
}

// setOffset sets the interpolator to read at a distance in cells.
func (p *interpolator) setOffset(distance float64) {
	nearest := math.RoundToEven(distance)
	p.shift = int(nearest)
	t, below, above := distance-nearest, 1.0, 1.0
	for j := range p.weights {
		p.weights[j] = below * barycentric[j]
		below *= t - float64(j-stencilRadius)
	}
	for j := kernel.Taps - 1; j >= 0; j-- {
		p.weights[j] *= above
		above *= t - float64(j-stencilRadius)
	}
}

// read sets dst[j] to the value of f at the interpolator's distance from f[from+j].
func (p *interpolator) read(dst, f []float64, from int) {
	kernel.Filter(dst, f[from+p.shift-stencilRadius:], &p.weights)
}

// barycentric[j] is 1/Π(j − i) over the other cells i of a stencil. The other two stencils
// give the first and second derivatives at its centre.
var barycentric, firstDerivative, secondDerivative = func() (b, first, second kernel.Stencil) {
	for j := range b {
		b[j] = math.Pow(-1, float64(j)) / (math.Gamma(float64(j+1)) * math.Gamma(float64(kernel.Taps-j)))
	}
	for j := range b {
		if d := float64(j - stencilRadius); d != 0 {
			first[j] = -b[j] / b[stencilRadius] / d
			second[j] = 2 * first[j] / d
			second[stencilRadius] -= second[j]
		}
	}
	return b, first, second
}()

// A Rule averages over a standard normal variable z as Σ Weights·f(Nodes), by increasing node.
type Rule struct{ Nodes, Weights, logWeights []float64 }

// NewRule returns the Gauss–Hermite rule of n nodes.
func NewRule(n int) Rule {
	r := Rule{make([]float64, n), make([]float64, n), make([]float64, n)}
	gauss.Hermite{}.FixedLocations(r.Nodes, r.Weights, math.Inf(-1), math.Inf(1))
	kernel.Affine(r.Nodes, math.Sqrt2, r.Nodes, 0)
	kernel.Affine(r.Weights, 1/kernel.Sum(r.Weights), r.Weights, 0)
	kernel.Log(r.logWeights, r.Weights)
	return r
}

// An arena allocates scratch space, and frees it all at once. It reuses its chunks, so that a
// recursion that grows from sweep to sweep creates little garbage.
type arena struct {
	chunks          [][]float64
	free            []float64 // the remainder of the last chunk in use
	used, allocated int       // chunks, and numbers
}

func (a *arena) reset() { a.free, a.used, a.allocated = nil, 0, 0 }

// allocate returns n numbers, which are not cleared.
func (a *arena) allocate(n int) []float64 {
	if n > len(a.free) {
		if a.used == len(a.chunks) {
			a.chunks = append(a.chunks, nil)
		}
		if n > len(a.chunks[a.used]) {
			a.chunks[a.used] = make([]float64, max(4*n, min(a.allocated, maxGridCells)))
		}
		a.free = a.chunks[a.used]
		a.used++
	}
	space := a.free[:n:n]
	a.free, a.allocated = a.free[n:], a.allocated+n
	return space
}

// hermiteRules holds the Gauss–Hermite rules of up to maxNodes nodes, by node count.
var hermiteRules = sync.OnceValue(func() (rules [maxNodes + 1]Rule) {
	for n := 1; n <= maxNodes; n++ {
		rules[n] = NewRule(n)
	}
	return rules
})
