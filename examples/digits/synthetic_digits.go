package main

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/mhn/patterns"
)

// strokes holds a polyline for each digit, in the rectangle from 0 to 4 + 6i.
var strokes = [10][]complex128{
	{2 + 6i, 0.4 + 5i, 3i, 0.4 + 1i, 2, 3.6 + 1i, 4 + 3i, 3.6 + 5i, 2 + 6i},
	{1 + 5i, 2 + 6i, 2},
	{0.3 + 5i, 2 + 6i, 3.6 + 5i, 3.2 + 3.3i, 0, 4},
	{0.3 + 5.5i, 2 + 6i, 3.5 + 4.8i, 1.7 + 3.2i, 3.8 + 1.7i, 2.2, 0.6i},
	{3, 3 + 6i, 2i, 4 + 2i},
	{3.8 + 6i, 0.7 + 6i, 0.4 + 3.4i, 2.5 + 3.6i, 3.8 + 1.8i, 2.4, 0.5i},
	{3.2 + 6i, 1 + 4.6i, 0.2 + 1.5i, 2, 3.8 + 1.5i, 2.4 + 3.3i, 0.5 + 2.4i},
	{6i, 4 + 6i, 1.5},
	{2 + 6i, 0.5 + 4.7i, 3.8 + 1.5i, 2, 0.2 + 1.5i, 3.5 + 4.7i, 2 + 6i},
	{3.6 + 4i, 1.8 + 2.9i, 0.2 + 4.4i, 2 + 6i, 3.7 + 4.8i, 2.8},
}

// generateDigits draws five images of each digit with Gaussian noise on the vertices.
func generateDigits() (patterns.Set, error) {
	const count, side = 50, 28
	rng := rand.New(rand.NewPCG(1, 1))
	set := patterns.Set{Data: mat.NewDense(count, side*side, nil)}
	for mu := range count {
		set.Rows = append(set.Rows, strconv.Itoa(mu%10))
		var path []complex128
		for _, point := range strokes[mu%10] {
			path = append(path, 3*(point-2-3i)+0.7*complex(rng.NormFloat64(), rng.NormFloat64()))
		}
		for j := range side * side {
			pixel, distance := complex(float64(j%side)-13.5, 13.5-float64(j/side)), math.Inf(1)
			for i, from := range path[:len(path)-1] {
				stroke := path[i+1] - from
				fraction := min(max(real((pixel-from)/stroke), 0), 1)
				distance = min(distance, cmplx.Abs(pixel-from-complex(fraction, 0)*stroke))
			}
			set.Data.Set(mu, j, min(max(2-distance, 0), 1))
		}
	}
	return set, nil
}
