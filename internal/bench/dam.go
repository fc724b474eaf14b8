package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
)

func init() {
	suites["dam"] = func(_, scratch string) ([]benchmark, error) {
		var benchmarks []benchmark
		for p := 2; p <= 10; p++ {
			benchmarks = append(benchmarks, diagramBenchmark(p, filepath.Join(scratch, "diagram.bin")))
		}
		return benchmarks, nil
	}
}

const diagramSide = 200

// diagramBenchmark fills the grid that the baseline lays over the retrieval phase, and writes to a file.
func diagramBenchmark(p int, file string) benchmark {
	var diagram dam.Diagram
	return benchmark{
		name:    fmt.Sprintf("Phase diagram, %d×%[1]d, p = %d", diagramSide, p),
		threads: 1,
		target:  30,
		ours: func(ctx context.Context) error {
			zeroT, errZeroT := dam.Boundaries{P: p}.Solve()
			zeroLoad, errZeroLoad := dam.MixtureTransitions{P: p}.Solve()
			err := cmp.Or(errZeroT, errZeroLoad)
			if err == nil {
				diagram, err = dam.PhaseDiagram{P: p, Alphas: newAxis(1.1 * zeroT.Retrieval), Ts: newAxis(1.2 * zeroLoad.Spinodal), Workers: 1}.Solve(ctx)
			}
			return err
		},
		baseline: func(ctx context.Context, py python) (float64, error) {
			var report struct{ Seconds float64 }
			err := py.run(ctx, &report, "dam_scipy.py", p, "--grid", diagramSide, "--out", file)
			return report.Seconds, err
		},
		verify: func() (string, error) { return verifyDiagram(p, diagram, file) },
	}
}

func newAxis(end float64) []float64 {
	x := make([]float64, diagramSide)
	for i := range x {
		x[i] = end * float64(i+1) / diagramSide
	}
	return x
}

// verifyDiagram checks every cell of both sides against [dam.Memory].
func verifyDiagram(p int, diagram dam.Diagram, file string) (string, error) {
	raw, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	var baselineGrid struct {
		Alpha, T, M, Q [diagramSide][diagramSide]float64
	}
	if _, err := binary.Decode(raw, binary.LittleEndian, &baselineGrid); err != nil {
		return "", err
	}
	var maxError, baselineMaxError float64
	var wrongPhaseCount int
	for j := range diagramSide {
		for i := range diagramSide {
			memory := dam.Memory{P: p, Alpha: diagram.X(i), T: diagram.Y(j)}
			if math.Abs(baselineGrid.Alpha[j][i]-memory.Alpha)+math.Abs(baselineGrid.T[j][i]-memory.T) > 1e-12 {
				return "", fmt.Errorf("the grids differ at cell (%d, %d)", i, j)
			}
			expected, cellError, err := verifyCell(diagram, i, j, memory)
			if err != nil {
				return "", err
			}
			maxError = max(maxError, cellError)
			// The baseline knows no Kauzmann line, so it is judged by its branch alone.
			if m, q := baselineGrid.M[j][i], baselineGrid.Q[j][i]; m > 1e-3 != (expected.M > 1e-3) || q > 1e-3 != (expected.Q > 1e-3) {
				wrongPhaseCount++
			} else {
				baselineMaxError = max(baselineMaxError, math.Abs(m-expected.M), math.Abs(q-expected.Q))
			}
		}
	}
	return fmt.Sprintf("phases right, overlaps within %.0e; the baseline has the wrong phase in %d cells and an error of %.0e",
		maxError, wrongPhaseCount, baselineMaxError), nil
}

// verifyCell compares a cell with the state on the first branch that exists, and returns that state and the error of the overlaps.
func verifyCell(diagram dam.Diagram, i, j int, memory dam.Memory) (expected dam.State, cellError float64, err error) {
	expected, err = memory.Solve()
	for errors.Is(err, assocmem.ErrNoSolution) {
		memory.Branch++
		expected, err = memory.Solve()
	}
	phase := dam.Glass
	switch {
	case memory.Branch == dam.Retrieval:
		phase = dam.Retrieval
	case expected.Trusted:
		phase = dam.Ergodic
	}
	m, q := diagram.Overlaps(i, j)
	cellError = max(math.Abs(m-expected.M), math.Abs(q-expected.Q))
	if err == nil && (!(cellError <= 1e-9) || diagram.Phase(i, j) != phase) {
		err = fmt.Errorf("%+v: got %v with m = %v and q = %v, expected %v, %+v", memory, diagram.Phase(i, j), m, q, phase, expected)
	}
	return expected, cellError, err
}
