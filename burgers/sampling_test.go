package burgers_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/burgers"
	"github.com/assocmem/assocmem/internal/check"
)

// newBoxProfile returns slope·x + base, plus height on (left, right).
func newBoxProfile(base, slope, left, right, height float64) func(float64) float64 {
	return func(x float64) float64 {
		if left < x && x < right {
			return base + slope*x + height
		}
		return base + slope*x
	}
}

func TestLawFindsNarrowBoxes(t *testing.T) {
	law := burgers.Law{Flux: halfSquare, Initial: newBoxProfile(1, 0, 7, 7.2, 1), T: 5, X: 13}
	check.Close(t, "U in the fan", check.Must(law.Solve()).U, 1.2, 1e-12)
	for _, left := range []float64{68.6, -3e-8, 2e9} {
		right := left + math.Abs(left)/68.6
		birth := check.Must(burgers.Law{Flux: halfSquare, Initial: newBoxProfile(0, 0, left, right, 1)}.Catastrophe())
		check.Relative(t, "position of the catastrophe", birth.X, right, 1e-12)
	}
	// A box at 3e6 is beyond the samples of T = 1.
	law = burgers.Law{Flux: halfSquare, Initial: newBoxProfile(0, 0, -3e6, -2e6, 1), T: 6e6}
	check.Close(t, "U from a distant box", check.Must(law.Solve()).U, 0.5, 1e-12)
}

// On the background base + slope·x, a box opens into a fan from its left edge and a shock from its right edge.
func TestLawFindsFeaturesAtItsResolution(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	logUniform := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }
	caseCount := 16
	if testing.Short() {
		caseCount = 4
	}
	for i := range caseCount {
		left, height := math.Copysign(logUniform(1e-3, 1e4), random.NormFloat64()), logUniform(0.02, 5)
		base, slope := random.NormFloat64(), float64(i%2)/max(1, math.Abs(left))
		width, time := 1.002e-3*math.Abs(left), logUniform(0.1, 10)
		if i%4 >= 2 { // The box is narrow only in relation to its distance from X.
			width = min(width, 1.002e-3*time*(math.Abs(base+slope*left)+height))
		}
		law := burgers.Law{Flux: halfSquare, Initial: newBoxProfile(base, slope, left, left+width, height), T: time}
		expected := base + slope*left + 0.5*min(height, math.Sqrt(2*width*height/time))
		law.X = left + time*expected
		name := fmt.Sprintf("box %v + %v of height %v on %v + %v·x, T = %v", left, width, height, base, slope, time)
		check.Close(t, name+": U", check.Must(law.Solve()).U, expected, 1e-9)

		birth := check.Must(law.Catastrophe())
		check.Close(t, name+": catastrophe time", birth.T, 0, 0)
		check.Relative(t, name+": catastrophe position", birth.X, left+width, 1e-12)
		if shock := check.Must(law.Shock(birth)); !(shock.X > law.X && shock.Left > shock.Right) {
			t.Errorf("%s: the shock is %+v, expected it to the right of %v", name, shock, law.X)
		}
	}
}

func TestCatastropheFindsNarrowGaussians(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 10 {
		center := math.Copysign(math.Pow(10, 6*random.Float64()-2), random.NormFloat64())
		width := 5e-4 * math.Abs(center)
		law := burgers.Law{Flux: halfSquare, Initial: func(x float64) float64 { return gaussian((x - center) / width) }}
		check.Relative(t, fmt.Sprint("time for the center ", center), check.Must(law.Catastrophe()).T, width*math.Sqrt(math.E/2), 1e-8)
	}
}

func TestCatastropheReportsAnEarlierOneBeyondItsNodes(t *testing.T) {
	law := burgers.Law{Flux: halfSquare, Initial: func(x float64) float64 { return math.Sin(x) * (1 + 3*gaussian((x-900)/50)) }}
	if birth, err := law.Catastrophe(); !errors.Is(err, assocmem.ErrTooLarge) {
		t.Errorf("%+v, error %v; expected ErrTooLarge", birth, err)
	}
	law.Min, law.Max = 800, 1000
	check.Close(t, "time", check.Must(law.Catastrophe()).T, 0.25, 1e-3)
}

func TestResolutionSetsTheCallCount(t *testing.T) {
	callCount := 0
	law := burgers.Law{Flux: halfSquare, Initial: func(x float64) float64 { callCount++; return math.Tanh(x) }, T: 1, X: 1, Resolution: 0.1}
	if check.Must(law.Solve()); callCount > 4000 {
		t.Errorf("%d calls of Initial, expected at most 4000", callCount)
	}
	for _, law.Resolution = range []float64{-1, 1e-9, 1, math.NaN()} {
		if _, err := law.Solve(); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("Resolution = %v: error %v, expected ErrInput", law.Resolution, err)
		}
	}
}
