package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

// eachSet runs a test or a benchmark once with each instruction set that the processor has.
func eachSet[T interface{ Run(string, func(T)) bool }](t T, run func(T)) {
	defer func() { active = supported[0] }()
	for _, active = range supported {
		t.Run(active.name, run)
	}
}

func normals[T Float](rng *rand.Rand, n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(rng.NormFloat64())
	}
	return x
}

func TestVectorKernelsMatchPortableVersions(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for n := range 90 {
			x, y := normals[float64](rng, n), normals[float64](rng, n)
			check.Close(t, "Sum", Sum(x), sumGo(x), 1e-14)
			check.Close(t, "Dot", Dot(x, y), dotGo(x, y), 1e-14)
			check.Close(t, "Max", Max(x), slices.Max(append(x[:n:n], math.Inf(-1))), 0)
			check.Close(t, "MaxAbs", MaxAbs(x), maxAbsGo(x), 0)

			elementwise := func(name string, run func(dst []float64), expected func(x, y float64) float64) {
				dst := append(make([]float64, n), 7)
				run(dst)
				for i := range x {
					check.Close(t, name, dst[i], expected(x[i], y[i]), 1e-15)
				}
				check.Close(t, name+" past the end", dst[n], 7, 0)
			}
			elementwise("Affine", func(dst []float64) { Affine(dst, 0.3, x, -2) }, func(x, _ float64) float64 { return 0.3*x - 2 })
			elementwise("Axpby", func(dst []float64) { Axpby(dst, 0.3, x, -0.7, y) }, func(x, y float64) float64 { return 0.3*x - 0.7*y })
			elementwise("Product", func(dst []float64) { Product(dst, x, y) }, func(x, y float64) float64 { return x * y })
			elementwise("ClampNonNegative", func(dst []float64) { ClampNonNegative(dst, x) }, func(x, _ float64) float64 { return max(x, 0) })
			elementwise("Sqrt", func(dst []float64) { Sqrt(dst, x) }, func(x, _ float64) float64 { return math.Sqrt(max(x, 0)) })
			elementwise("Prune", func(dst []float64) { Prune(dst, x, 1) }, func(x, _ float64) float64 { return x * min(1, math.Floor(math.Abs(x))) })
			elementwise("Narrow and Widen", func(dst []float64) {
				single := make([]float32, n)
				Narrow(single, x)
				Widen(dst, single)
			}, func(x, _ float64) float64 { return float64(float32(x)) })
		}
	})
}

func TestExp(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		for _, spread := range []float64{1e-9, 1, 100} {
			x, actual := normals[float64](rng, 10003), make([]float64, 10003)
			Affine(x, spread, x, 0)
			sum := Exp(actual, x, 0.5, MinExponent)
			for i := range x {
				check.Relative(t, fmt.Sprint("exp ", x[i]+0.5), actual[i], math.Exp(x[i]+0.5), 0x1p-51)
			}
			check.Relative(t, "sum", sum, sumGo(actual), 1e-13)
		}

		inf := math.Inf(1)
		x := []float64{0, -inf, -1e300, -707.1, -707, 709, 711, inf, math.NaN(), -1, 0, 0, 0, 0, 0, 0}
		actual := make([]float64, len(x))
		Exp(actual, x, 0, -inf)
		for i, expected := range []float64{1, 0, 0, 0, math.Exp(-707), math.Exp(709), inf, inf} {
			check.Relative(t, fmt.Sprint("exp ", x[i]), actual[i], expected, 0x1p-51)
		}
		if !math.IsNaN(actual[8]) {
			t.Errorf("exp NaN = %v", actual[8])
		}
		if Exp(actual, x, 0, -0.5); actual[9] != 0 {
			t.Errorf("exp below the floor = %v", actual[9])
		}
	})
}

func TestLog(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(7, 8))
		for _, spread := range []float64{0, 1e-9, 1, 100} {
			x, actual := normals[float64](rng, 1003), make([]float64, 1003)
			Affine(x, spread, x, 0)
			Exp(x, x, 0, MinExponent)
			Log(actual, x)
			for i := range x {
				check.Relative(t, fmt.Sprint("ln ", x[i]), actual[i], math.Log(x[i]), 0x1p-50)
			}
		}
	})
}

func TestFilter(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(9, 10))
		for n := range 90 {
			x, weights, actual := normals[float64](rng, n+Taps-1), normals[float64](rng, Taps), append(make([]float64, n), 7)
			Filter(actual[:n], x, (*Stencil)(weights))
			for i := range n {
				check.Close(t, "Filter", actual[i], dotGo(weights, x[i:]), 1e-14)
			}
			check.Close(t, "Filter past the end", actual[n], 7, 0)
		}
	})
}

func TestMul(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		for _, shape := range [][3]int{{1, 1, 1}, {3, 0, 5}, {6, 8, 8}, {7, 33, 17}, {100, 20, 70}, {13, 1100, 131}, {5, 1030, 3}} {
			for _, density := range []float64{1, 0.05, 0} {
				testMul[float64](t, shape[0], shape[1], shape[2], density, 1e-12)
				testMul[float32](t, shape[0], shape[1], shape[2], density, 1e-3)
			}
		}
	})
}

func testMul[T Float](t *testing.T, count, depth, columns int, density, tol float64) {
	rng := rand.New(rand.NewPCG(5, 6))
	b, m := make([][]T, columns), NewMatrix[T](depth, columns)
	for j := range b {
		b[j] = normals[T](rng, depth)
		m.SetColumn(j, b[j])
	}
	byRow, row := NewMatrix[T](depth, columns), make([]T, columns)
	for k := range depth {
		m.Row(row, k)
		byRow.SetRow(k, row)
	}
	a, c := make([][]T, count), make([][]T, count)
	for i := range a {
		a[i], c[i] = normals[T](rng, depth), normals[T](rng, columns)
		for k := range a[i] {
			if rng.Float64() >= density {
				a[i][k] = 0
			}
		}
	}
	m.Mul(c, a)
	for i := range a {
		for j := range b {
			expected := 0.0
			for k := range depth {
				expected += float64(a[i][k]) * float64(b[j][k])
			}
			check.Close(t, "product", float64(c[i][j]), expected, tol)
		}
		if byRow.Mul([][]T{row}, a[i:i+1]); !slices.Equal(row, c[i]) {
			t.Fatalf("%d×%d×%d: row %d alone differs from the same row in a batch", count, depth, columns, i)
		}
	}
}

func BenchmarkMul(b *testing.B) {
	eachSet(b, func(b *testing.B) {
		b.Run("float64", func(b *testing.B) { benchmarkMul[float64](b, 96, 1000, 1000) })
		b.Run("float32", func(b *testing.B) { benchmarkMul[float32](b, 96, 1000, 1000) })
		b.Run("shallow", func(b *testing.B) { benchmarkMul[float64](b, 24, 16, 1000) })
		b.Run("narrow", func(b *testing.B) { benchmarkMul[float64](b, 24, 1000, 16) })
	})
}

func benchmarkMul[T Float](b *testing.B, count, depth, columns int) {
	rng := rand.New(rand.NewPCG(7, 8))
	m, a, c := NewMatrix[T](depth, columns), make([][]T, count), make([][]T, count)
	for k := range depth {
		m.SetRow(k, normals[T](rng, columns))
	}
	for i := range a {
		a[i], c[i] = normals[T](rng, depth), make([]T, columns)
	}
	for b.Loop() {
		m.Mul(c, a)
	}
	b.ReportMetric(2*float64(count*depth*columns)*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
}

func BenchmarkExp(b *testing.B) {
	eachSet(b, func(b *testing.B) {
		x, dst := normals[float64](rand.New(rand.NewPCG(9, 10)), 1000), make([]float64, 1000)
		for b.Loop() {
			Exp(dst, x, 0, MinExponent)
		}
	})
}
