package diagram

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/check"
)

// A foldCurve has a square root at its end and, if y > 0.8, a jump in the middle.
type foldCurve struct {
	y         float64
	callCount *int
}

func (c foldCurve) End() float64 { return 1 - c.y*c.y/2 }
func (foldCurve) Fold() rs.Fold  { return rs.Fold{} }

func (c foldCurve) Solve(x float64) (rs.Overlaps, error) {
	*c.callCount++
	m := (1 + math.Sqrt(1-x/c.End())) / 2
	if c.y > 0.8 && x > 0.3 {
		m -= 0.1
	}
	return rs.Overlaps{M: m, Q: math.Cos(c.y * m)}, nil
}

func (c foldCurve) Refine(x float64, _ rs.Overlaps) (rs.Overlaps, error) { return c.Solve(x) }

func TestSheetInterpolatesOnlyWhereTheCurvesAreSmooth(t *testing.T) {
	const size = 300
	var callCount, storedCount int
	values := floats.Span(make([]float64, size), 0, 1)
	isMissing := func(j int) bool { return values[j] < 0.1 }
	s := sheet{
		curveCount: size, mesh: hebbMesh, coordinates: values, axis: values,
		newCurve: func(j int, _ rs.Fold) (rs.Curve, error) {
			if isMissing(j) {
				return nil, assocmem.ErrNoSolution
			}
			return foldCurve{values[j], &callCount}, nil
		},
		endScale: func(int) float64 { return 1 }, firstCell: func(int) int { return 0 },
		store: func(j int, m, q []float64) {
			storedCount++
			curve := foldCurve{values[j], new(int)}
			for k, x := range values {
				if k < len(m) != (x <= curve.End() && !isMissing(j)) {
					t.Fatalf("curve %d has %d cells", j, len(m))
				}
				if k < len(m) {
					expected := check.Must(curve.Solve(x))
					check.Close(t, "m", m[k], expected.M, CellTol)
					check.Close(t, "q", q[k], expected.Q, CellTol)
				}
			}
		},
	}
	if err := s.fill(t.Context(), 1); err != nil || storedCount != size || callCount > size*size/5 {
		t.Errorf("%d curves stored after %d calls, error %v", storedCount, callCount, err)
	}
}

func TestSearchNear(t *testing.T) {
	for expected := 3; expected <= 40; expected++ {
		for guess := range 45 {
			if got := check.Must(searchNear(3, 40, guess, func(i int) (bool, error) { return i >= expected, nil })); got != expected {
				t.Fatalf("from %d: got %d, expected %d", guess, got, expected)
			}
		}
	}
}
