package deep

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/internal/parisi"
	"github.com/assocmem/assocmem/internal/validate"
	"github.com/assocmem/assocmem/replica"
)

// A Task says where the network's outputs come from.
type Task int

const (
	// RandomLabels has random inputs and unrelated random outputs.
	RandomLabels Task = iota
	// TeacherStudent has random inputs, and the outputs of a random network of the same shape.
	// The student is Bayes-optimal, so replica symmetry is exact.
	TeacherStudent
)

// String returns "random labels" or "teacher and student".
func (t Task) String() string {
	if t < RandomLabels || t > TeacherStudent {
		return fmt.Sprintf("deep.Task(%d)", int(t))
	}
	return [...]string{"random labels", "teacher and student"}[t]
}

// Network is a layered network of perceptrons of width N → ∞ that fits M = αN patterns. Its
// overlaps solve, at each level i,
//
//	Λ_i(l) = α q_i(l−1) q_i(l) K_i(l)
//	ε_i(l) = q_i(l−1) Q_i(l) K_i(l) + q_i(l+1) Q_i(l+1) K_i(l+1)
//
// where Q(l) is the overlap of a spherical weight in the field Λ(l), q(l) that of an Ising spin in
// the field ε(l), and K(l) is the mean squared force of a constraint. The package documentation
// gives the free entropy that this makes stationary.
type Network struct {
	Depth int     // Number of bond layers L, from 1 to 1000.
	Alpha float64 // Load α = M/N, from 0 to 1e6.
	Task  Task

	// These five are for RandomLabels. TeacherStudent ignores Steps and Symmetric, and rejects the rest.
	Steps       int       // Steps k of replica-symmetry breaking, at most 1000; 0 means 100.
	Symmetric   bool      // Selects k = 0. That solution is unstable wherever a hidden layer is ordered.
	Breakpoints []float64 // m_1 < … < m_k within (0, 1), in place of Steps; nil means m_i = i/(k+1).
	// Input and Output let the data fluctuate between replicas, with the overlap q(x). They must be
	// nondecreasing and within [0, 1], and are evaluated at the midpoint of each level. Nil means q(x) = 1.
	Input, Output func(x float64) float64

	// Informed selects the solution of TeacherStudent that is reached from the teacher itself, in which
	// every layer is ordered. The default is the one reached from a random start; see [Crossing].
	Informed bool

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // Counts the stages of the solution. It may be nil.
}

const input = validate.Checker("deep")

const (
	maxDepth     = 1000
	maxAlpha     = 1e6
	maxLevels    = 1000
	defaultSteps = 100
)

// Solve returns the stable solution, in which layers order one by one from the boundaries as α increases.
// For the given breakpoints its Edwards–Anderson overlaps are accurate to about 1e-6, the other levels to
// 3e-5 and the free entropy to 1e-8. The default of 100 steps is enough for the free entropy, but the
// overlaps approach their limit only as 1/Steps: at α = 50 the innermost are still 3e-3 from it.
//
// With broken symmetry that solution ends at α ≈ 77, or earlier if Depth < 10, and a Frozen one replaces
// it. That can be continued to α ≈ 300, but much less far in a shallow network. Beyond, the error wraps
// [assocmem.ErrNotConverged]. The package documentation has the details.
//
// The error wraps [assocmem.ErrNoSolution] for one layer with α ≥ 2, which is Gardner's capacity,
// and for Informed below the load at which that branch appears.
func (n Network) Solve(ctx context.Context) (Profile, error) {
	s, err := newSaddleSearch(n)
	if err != nil {
		return Profile{}, err
	}
	if n.Depth == 1 && n.Task == RandomLabels && s.mirror && s.data[0].Steps[0] == 1 {
		return n.solvePerceptron(ctx, s.final)
	}
	if err := s.solve(ctx); err != nil {
		return Profile{}, fmt.Errorf("deep: Depth %d at α = %v: %w", n.Depth, n.Alpha, err)
	}
	return s.profile(), nil
}

// solvePerceptron solves one layer with quenched data. That problem is convex, so all its levels merge.
func (n Network) solvePerceptron(ctx context.Context, m []float64) (Profile, error) {
	space, err := replica.Perceptron{Alpha: n.Alpha}.Solve()
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return Profile{}, fmt.Errorf("deep: one layer: %w", err)
	}
	parallel.NewCounter(1, n.Progress).Add(1)
	data, weights := slices.Repeat([]float64{1}, len(m)-1), slices.Repeat([]float64{space.Q}, len(m)-1)
	return Profile{FreeEntropy: space.Entropy / n.Alpha, Breakpoints: m, Residual: space.Residual, sites: [][]float64{data, weights, data}}, nil
}

// breakpoints validates the numeric fields, and returns m_0 to m_(k+1).
func (n Network) breakpoints() ([]float64, error) {
	steps := max(n.Steps, len(n.Breakpoints))
	err := cmp.Or(input.Count("Depth", n.Depth, 1, maxDepth), input.AtLeast("Alpha", n.Alpha, 0),
		input.OptionalCount("Steps", n.Steps, maxLevels), input.OptionalCount("len(Breakpoints)", len(n.Breakpoints), maxLevels))
	switch {
	case err != nil:
		return nil, err
	case n.Alpha > maxAlpha:
		return nil, input.TooLargef("Alpha is %v, expected at most %v", n.Alpha, maxAlpha)
	case n.Task != RandomLabels && n.Task != TeacherStudent:
		return nil, input.Errorf("Task is %d, expected RandomLabels or TeacherStudent", n.Task)
	case n.Task == TeacherStudent && (n.Input != nil || n.Output != nil || len(n.Breakpoints) > 0):
		return nil, input.Errorf("TeacherStudent takes no Input, Output or Breakpoints")
	case n.Task == TeacherStudent:
		return parisi.Uniform(0), nil
	case n.Informed:
		return nil, input.Errorf("only TeacherStudent has an Informed branch")
	case n.Symmetric && steps > 0:
		return nil, input.Errorf("Symmetric is set together with %d steps, expected only one of them", steps)
	case n.Symmetric:
		return parisi.Uniform(0), nil
	case len(n.Breakpoints) == 0:
		return parisi.Uniform(cmp.Or(n.Steps, defaultSteps)), nil
	case n.Steps != 0 && n.Steps != len(n.Breakpoints):
		return nil, input.Errorf("%d Breakpoints for %d Steps, expected as many or Steps = 0", len(n.Breakpoints), n.Steps)
	}
	m := slices.Concat([]float64{0}, n.Breakpoints, []float64{1})
	for i := range m[1:] {
		if !(m[i+1]-m[i] >= minLevelWidth) {
			return nil, input.Errorf("breakpoint %v follows %v, expected them to increase from 0 to 1 by %v or more", m[i+1], m[i], minLevelWidth)
		}
	}
	return m, nil
}

// minLevelWidth bounds the rounding error of the recursion, which divides by m_1.
const minLevelWidth = 1e-5

// sampleBoundary evaluates the overlap of the input or the output. It also validates it on a fine grid,
// since a few levels could miss an invalid value.
func sampleBoundary(name string, overlap func(float64) float64, m []float64) (parisi.Response, error) {
	if overlap != nil {
		if _, err := sampleLevels(name, overlap, parisi.Uniform(defaultSteps)); err != nil {
			return parisi.Response{}, err
		}
	}
	return sampleLevels(name, overlap, m)
}

// sampleLevels evaluates an overlap at the midpoint of each level.
func sampleLevels(name string, overlap func(float64) float64, m []float64) (parisi.Response, error) {
	row, previous := parisi.NewResponse(len(m)-1), 0.0
	for i := range row.Steps {
		x, q := (m[i]+m[i+1])/2, 1.0
		if overlap != nil {
			q = overlap(x)
		}
		if !(previous <= q && q <= 1) {
			return row, input.Errorf("%s(%.4g) is %v, expected a nondecreasing overlap, from %v to at most 1", name, x, q, previous)
		}
		row.Steps[i], row.Gap, previous = q-previous, 1-q, q
	}
	return row, nil
}
