package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

func TestChebyshev(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for n := range 100 {
			angles, c := normals[float64](rng, n), normals[float64](rng, 1+n%9)
			x := append(make([]float64, n), 7)
			for i, angle := range angles {
				x[i] = math.Cos(angle)
			}
			Chebyshev(x, x[:n], c)
			for i, angle := range angles {
				var expected float64
				for k := range c {
					expected += c[k] * math.Cos(float64(k)*angle)
				}
				check.Close(t, "sum", x[i], expected, 1e-13)
			}
			check.Close(t, "past the end", x[n], 7, 0)
		}
	})
}
