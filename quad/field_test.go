package quad_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/quad"
)

// agree holds a field's moments to the accuracy that Solve claims.
func agree(t check.T, field quad.Field, expected quad.Moments) {
	t.Helper()
	actual, err := field.Solve()
	if err != nil {
		t.Errorf("%+v: %v", field, err)
	}
	name := func(moment string) string { return fmt.Sprintf("%s of %+v", moment, field) }
	check.Relative(t, name("Tanh"), actual.Tanh, expected.Tanh, 1e-14)
	check.Relative(t, name("Tanh2"), actual.Tanh2, expected.Tanh2, 1e-14)
	check.Relative(t, name("Log2Cosh"), actual.Log2Cosh, expected.Log2Cosh, 1e-14)
	for moment, pair := range map[string][2]float64{
		"Sech2": {actual.Sech2, expected.Sech2}, "Sech4": {actual.Sech4, expected.Sech4}, "TanhSech2": {actual.TanhSech2, expected.TanhSech2},
	} {
		check.Close(t, name(moment), pair[0], pair[1], 1e-14/max(1, field.Std))
		if math.Abs(pair[1]) > 1e-280 {
			check.Relative(t, name(moment), pair[0], pair[1], 1e-12)
		}
	}
}

func TestFieldMatchesReference(t *testing.T) {
	for _, row := range check.Table(t, "gauss_moments.csv") {
		field := quad.Field{Mean: row.Float("mean"), Std: row.Float("std")}
		actual, _ := field.Solve()
		agree(t, field, quad.Moments{
			Tanh: row.Float("tanh"), Tanh2: row.Float("tanh2"), Sech2: row.Float("sech2"), Sech4: row.Float("sech4"),
			Log2Cosh: row.Float("log2cosh"), TanhSech2: actual.TanhSech2, // The table lacks the last.
		})
	}
}

// bruteForce is a fine trapezoid rule with every weight and function computed afresh, for h ≥ 0.
func bruteForce(h, s float64) quad.Moments {
	step := math.Ldexp(1, math.Ilogb(min(s/3, 0.125)))
	var sum, lost [6]float64
	reach := s * (10 + min(4*s, h/s))
	for x := step * math.Floor(max(h-reach, 0)/step); x < h+10*s; x += step {
		z, decay := (x-h)/s, math.Exp(-2*x)
		weight := math.Exp(-z*z/2) * step / s / math.Sqrt(2*math.Pi)
		odd := -weight * math.Expm1(-2*x*h/(s*s))
		even := 2*weight - odd
		if x == 0 {
			even = weight
		}
		tanh, sech2 := math.Tanh(x), 4*decay/(1+decay)/(1+decay)
		for i, term := range [...]float64{odd * tanh, even * tanh * tanh, even * sech2, even * sech2 * sech2, odd * tanh * sech2, even * (x + math.Log1p(decay))} {
			term -= lost[i]
			next := sum[i] + term
			sum[i], lost[i] = next, next-sum[i]-term
		}
	}
	return quad.Moments{Tanh: sum[0], Tanh2: sum[1], Sech2: sum[2], Sech4: sum[3], TanhSech2: sum[4], Log2Cosh: sum[5]}
}

func TestFieldMatchesBruteForce(t *testing.T) {
	// Each method is at its worst on the edge of its range.
	var spreads []float64
	for s := 0.125; s <= 40; s += math.Ldexp(0.25, math.Ilogb(s)) {
		spreads = append(spreads, math.Nextafter(s, 0), s)
	}
	for s := 1e-3; s < 60; s *= 1.3 {
		spreads = append(spreads, s)
	}
	for _, s := range spreads {
		saturation := s*min(4*s+9.2, 40) + 1.5
		means := []float64{0, 1e-200, 1e-9, 0.0468, 0.0469, s * s, 2 * s * s, saturation * (1 - 1e-9), saturation}
		for h := 0.01; h < 2*saturation; h *= 1.15 {
			means = append(means, h)
		}
		for _, h := range means {
			agree(t, quad.Field{Mean: h, Std: s}, bruteForce(h, s))
		}
	}
}

func TestFieldAtZeroTemperature(t *testing.T) {
	for _, s := range []float64{1e9, 1e150, 1e300, 1e308} {
		for _, u := range []float64{0, 1e-5, 0.7, 1.5} {
			phi, m := math.Exp(-u*u/2)/math.Sqrt(2*math.Pi), math.Erf(u/math.Sqrt2)
			agree(t, quad.Field{Mean: u * s, Std: s}, quad.Moments{
				Tanh: m, Tanh2: 1 - 2*phi/s, Sech2: 2 * phi / s, Sech4: 4 * phi / 3 / s, TanhSech2: u * phi / s / s, Log2Cosh: s * (u*m + 2*phi),
			})
		}
	}
}

func TestFieldOverItsWholeDomain(t *testing.T) {
	magnitude := rapid.Map(rapid.OneOf(rapid.Float64Range(-320, 307), rapid.Float64Range(-3, 4)), func(e float64) float64 { return math.Pow(10, e) })
	check.Property(t, func(t *rapid.T) {
		for range 50 {
			h, s := magnitude.Draw(t, "mean"), magnitude.Draw(t, "std")
			m, err := quad.Field{Mean: h, Std: s}.Solve()
			const slack = 1 + 1e-14
			if err != nil || !(0 <= m.Tanh && m.Tanh <= 1 && m.Tanh*m.Tanh <= m.Tanh2*slack && m.Tanh2 <= 1 && m.Sech2 <= 1 &&
				0 <= m.Sech4 && m.Sech4 <= m.Sech2*slack && 0 <= m.TanhSech2 && h <= m.Log2Cosh*slack && m.Log2Cosh <= (h+s+1)*slack) {
				t.Fatalf("%+v, error %v", m, err)
			}
			check.Close(t, "Tanh2 + Sech2", m.Tanh2+m.Sech2, 1, 1e-14)
			m.Tanh, m.TanhSech2 = -m.Tanh, -m.TanhSech2
			if mirrored, _ := (quad.Field{Mean: -h, Std: s}).Solve(); mirrored != m {
				t.Fatalf("the opposite mean gives %+v, expected %+v", mirrored, m)
			}
		}
	})
}

func TestFieldRefusesBadInput(t *testing.T) {
	for _, field := range []quad.Field{{Std: -1}, {Std: math.NaN()}, {Std: math.Inf(1)}, {Mean: math.NaN()}, {Mean: math.Inf(-1)}} {
		if _, err := field.Solve(); !errors.Is(err, assocmem.ErrInput) {
			t.Errorf("%+v: error %v, expected ErrInput", field, err)
		}
	}
}

var typicalFields = []quad.Field{
	{Mean: 0.5, Std: 0.05}, {Mean: 1, Std: 0.3}, {Mean: 1, Std: 0.8}, {Mean: 3, Std: 1.5}, {Mean: 10, Std: 4},
	{Mean: 20, Std: 8}, {Mean: 200, Std: 100}, {Mean: 12, Std: 0.5}, {Mean: 40, Std: 3},
}

func TestFieldDoesNotAllocate(t *testing.T) {
	for _, field := range typicalFields {
		if n := testing.AllocsPerRun(10, func() { _, _ = field.Solve() }); n != 0 {
			t.Errorf("%+v: %v allocations", field, n)
		}
	}
}

func BenchmarkField(b *testing.B) {
	for _, field := range typicalFields {
		b.Run(fmt.Sprint(field.Mean, "±", field.Std), func(b *testing.B) {
			for b.Loop() {
				_, _ = field.Solve()
			}
		})
	}
}
