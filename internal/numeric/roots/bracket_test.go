package roots_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/numeric/roots"
)

func TestGeometricEndsAtItsLimit(t *testing.T) {
	for _, c := range []struct {
		start, ratio, limit float64
		expected            []float64
	}{
		{1, 2, 5, []float64{2, 4, 5}},
		{1, 2, 4, []float64{2, 4}},
		{1, 0.5, 0.3, []float64{0.5, 0.3}},
		{-1, 2, -3, []float64{-2, -3}},
		{1, 0.5, 3, nil},
		{0, 2, 3, nil},
	} {
		if points := slices.Collect(roots.Geometric(c.start, c.ratio, c.limit)); !slices.Equal(points, c.expected) {
			t.Errorf("%+v yields %v", c, points)
		}
	}
}

func TestExpandBracketFindsTheFirstRoot(t *testing.T) {
	cos := roots.NoError(math.Cos)
	bracket, found, err := roots.ExpandBracket(cos, 0.1, math.Cos(0.1), roots.Geometric(0.1, 2, 100))
	if !found || err != nil {
		t.Fatalf("found = %v, error = %v", found, err)
	}
	check.Close(t, "root", check.Must(bracket.FindRoot(cos, 0)), math.Pi/2, 1e-15)

	bracket, found, err = roots.ExpandBracket(cos, 0.1, math.Cos(0.1), roots.Geometric(0.1, 2, 1))
	if found || err != nil || bracket.B != 1 {
		t.Errorf("without a root: bracket = %+v, found = %v, error = %v", bracket, found, err)
	}
	_, _, err = roots.ExpandBracket(roots.NoError(math.Asin), 0.1, 0.1, roots.Geometric(0.1, 2, 9))
	if !errors.Is(err, assocmem.ErrNotConverged) {
		t.Errorf("error for NaN is %v, expected ErrNotConverged", err)
	}
}

func TestCallbackErrorEndsTheSearch(t *testing.T) {
	expected, callCount := errors.New("callback failed"), 0
	f := func(float64) (float64, error) { callCount++; return 0, expected }
	_, findErr := roots.Bracket{A: 0, B: 1, FA: -1, FB: 1}.FindRoot(f, 0)
	_, newErr := roots.NewBracket(f, 0, 1)
	_, _, expandErr := roots.ExpandBracket(f, 1, 1, roots.Geometric(1, 2, 9))
	if !errors.Is(findErr, expected) || !errors.Is(newErr, expected) || !errors.Is(expandErr, expected) || callCount != 3 {
		t.Errorf("errors are %v, %v and %v after %d calls", findErr, newErr, expandErr, callCount)
	}
}
