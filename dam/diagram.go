package dam

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem/dam/internal/diagram"
	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/parallel"
)

// PhaseDiagram is a [Memory] on a grid of loads and temperatures. The values on each axis may come
// in any order and repeat. An axis may hold 10⁶ of them, and the grid 10⁸ cells, of up to 16 bytes each.
type PhaseDiagram struct {
	P       int       // Order of the interaction, from 2 to 1000.
	Alphas  []float64 // Loads α ≥ 0.
	Ts      []float64 // Temperatures T ≥ 0.
	Indices Indices
	Rule    Rule // Nil means the Hebb rule.

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // If not nil, it is called with the number of distinct cells finished.
}

const (
	maxAxisLength = 1_000_000
	maxCellCount  = 100_000_000

	// minDeterminingOverlap is the q below which a cell has too few digits to determine the noise.
	minDeterminingOverlap = 1e6 * diagram.CellTol
)

// Diagram holds the phase and the overlaps of every cell of a [PhaseDiagram]. Its methods take the
// cell at Alphas[i] and Ts[j] and, like a slice, panic if there is none.
// It satisfies gonum/plot's GridXYZ, as a map of m.
type Diagram struct {
	memory                 Memory // Its load and temperature are unused.
	model                  rs.Model
	grid                   diagram.Grid
	alphaIndices, tIndices []int     // In the grid, of each value of the problem's axes.
	states                 [][]State // Only if it was decoded without its rule.
}

// sortAxis returns the distinct values in increasing order, and the index there of each given value.
func sortAxis(name string, given []float64) (values []float64, indices []int, err error) {
	if err := input.Count("the length of "+name, len(given), 1, maxAxisLength); err != nil {
		return nil, nil, err
	}
	order := make([]int, len(given))
	for i, x := range given {
		if !(x >= 0 && x <= math.MaxFloat64) {
			return nil, nil, input.AtLeast(fmt.Sprintf("%s[%d]", name, i), x, 0)
		}
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(given[i], given[j]) })
	values, indices = make([]float64, 0, len(given)), make([]int, len(given))
	for k, i := range order {
		if k == 0 || given[i] != given[order[k-1]] {
			values = append(values, math.Abs(given[i])) // Never −0.
		}
		indices[i] = len(values) - 1
	}
	return values, indices, nil
}

// newDiagram validates the problem, and returns a diagram that has only its model and axes.
func (p PhaseDiagram) newDiagram() (Diagram, error) {
	if len(p.Alphas) > maxCellCount/max(1, len(p.Ts)) {
		return Diagram{}, input.TooLargef("the grid is %d × %d, expected at most %d cells; solve it in parts", len(p.Alphas), len(p.Ts), maxCellCount)
	}
	model, errModel := newRuleModel(p.P, p.Indices, p.Rule)
	alphas, alphaIndices, errAlphas := sortAxis("Alphas", p.Alphas)
	ts, tIndices, errTs := sortAxis("Ts", p.Ts)
	if err := cmp.Or(errModel, errAlphas, errTs); err != nil {
		return Diagram{}, err
	}
	return Diagram{Memory{P: p.P, Indices: p.Indices, Rule: p.Rule}, model, diagram.NewGrid(alphas, ts), alphaIndices, tIndices, nil}, nil
}

// Solve finds the phase and the overlaps of every cell. It interpolates between exact solutions
// wherever it can check that m and q are then within 1e-9 of [Memory.Solve], and solves the other
// cells one by one. The phases are those that [Boundaries] implies.
func (p PhaseDiagram) Solve(ctx context.Context) (Diagram, error) {
	d, err := p.newDiagram()
	if err != nil {
		return Diagram{}, err
	}
	workers, err := parallel.Workers(p.Workers)
	if err == nil {
		err = d.grid.Fill(ctx, d.model, workers, p.Progress)
	}
	if err != nil {
		return Diagram{}, fmt.Errorf("dam: phase diagram at P = %d: %w", p.P, err)
	}
	return d, nil
}

// Phase returns [Retrieval] where that state exists. Elsewhere it returns [Glass] below the Kauzmann
// line and [Ergodic] above it. For p ≥ 3 the glass phase thus starts before the glass branch
// does: in between, the only replica-symmetric state has q = 0, and is not to be trusted.
// With repeated indices of odd order q is never 0, and it is the glass branch that starts first.
func (d Diagram) Phase(i, j int) Branch {
	switch k, l := d.alphaIndices[i], d.tIndices[j]; {
	case k < len(d.grid.Rows[l].M):
		return Retrieval
	case l < d.grid.FrozenCounts[k]:
		return Glass
	}
	return Ergodic
}

// Overlaps returns m and q of the state that [Diagram.At] describes, at the cost of a look-up.
func (d Diagram) Overlaps(i, j int) (m, q float64) {
	row, k := &d.grid.Rows[d.tIndices[j]], d.alphaIndices[i]
	switch d.branch(i, j) { // An interpolant may exceed the range of the overlaps.
	case Retrieval:
		return min(row.M[k], 1), min(row.Q[k], 1)
	case Glass:
		return 0, min(max(row.Glass[k-len(d.grid.Alphas)+len(row.Glass)], 0), 1)
	}
	return 0, 0
}

// At returns the retrieval state where it exists, else the glass, else the ergodic state.
// It derives the rest of the state from the stored overlaps, usually with one Gaussian average,
// and its Residual is at most 1e-9. With a [Rule] it costs as much as [Memory.Solve]. If that fails
// on the cell's branch, as in an edited JSON file, the state has only the overlaps and a Residual of +Inf.
func (d Diagram) At(i, j int) State {
	if d.states != nil {
		return d.states[i][j]
	}
	memory := d.memory
	memory.Alpha, memory.T, memory.Branch = d.X(i), d.Y(j), d.branch(i, j)
	m, q := d.Overlaps(i, j)
	if hebb, ok := d.model.Retrieval.(*rs.Hebb); ok && q > minDeterminingOverlap {
		// Near T = 0 the noise can depend on digits of 1 − q that the cell does not have.
		if state := hebb.DescribeOverlaps(memory.Alpha, memory.T, rs.Overlaps{M: m, Q: q}); state.Residual <= diagram.CellTol {
			state.Trusted = state.Trusted && d.Phase(i, j) != Glass
			return State(state)
		}
	}
	state, err := memory.solve(d.model)
	if err != nil {
		return State{M: m, Q: q, Residual: math.Inf(1)}
	}
	state.M, state.Q, state.Residual = m, q, max(state.Residual, math.Abs(m-state.M), math.Abs(q-state.Q))
	return state
}

// branch returns the branch of the state that [Diagram.At] describes.
func (d Diagram) branch(i, j int) Branch {
	switch k, l := d.alphaIndices[i], d.tIndices[j]; {
	case k < len(d.grid.Rows[l].M):
		return Retrieval
	case l < d.grid.GlassCounts[k]:
		return Glass
	}
	return Ergodic
}

// Dims returns the numbers of loads and of temperatures.
func (d Diagram) Dims() (alphas, ts int) { return len(d.alphaIndices), len(d.tIndices) }

// X returns Alphas[i].
func (d Diagram) X(i int) float64 { return d.grid.Alphas[d.alphaIndices[i]] }

// Y returns Ts[j].
func (d Diagram) Y(j int) float64 { return d.grid.Ts[d.tIndices[j]] }

// Z returns m.
func (d Diagram) Z(i, j int) float64 {
	m, _ := d.Overlaps(i, j)
	return m
}
