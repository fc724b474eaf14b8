package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

func TestHinge(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for n := range 42 {
			x, s, y, z := normals[float64](rng, n), normals[float64](rng, n), normals[float64](rng, n), normals[float64](rng, n)
			dst := append(make([]float64, n), 7)
			actual, expected := Hinge(dst, x, s, 0.3, y, -0.7, z), 0.0
			for i := range x {
				check.Close(t, "dst", dst[i], x[i]+0.3*s[i]*y[i]-0.7*s[i]*z[i], 1e-15)
				if dst[i] < 0 {
					expected += dst[i] * dst[i]
				}
			}
			check.Close(t, "loss", actual, expected, 1e-14)
			check.Close(t, "past the end", dst[n], 7, 0)
		}
	})
}

func TestHingeChange(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for n := range 42 {
			rows, stride := n%5, n+3
			x, s, w, y := normals[float64](rng, rows*stride), normals[float64](rng, rows*stride), normals[float64](rng, rows), normals[float64](rng, n)
			dst := append(normals[float64](rng, n), 7)
			HingeChange(dst, x, s, stride, w, y)
			for j := range y {
				expected := 0.0
				for i := range w {
					old, moved := min(x[i*stride+j], 0), min(x[i*stride+j]+s[i*stride+j]*w[i]*y[j], 0)
					expected += moved*moved - old*old
				}
				check.Close(t, "change", dst[j], expected, 1e-14)
			}
			check.Close(t, "past the end", dst[n], 7, 0)
		}
	})
}
