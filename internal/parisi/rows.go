package parisi

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Uniform returns the breakpoints m_i = i/(k+1) of k steps.
func Uniform(k int) []float64 {
	m := make([]float64, k+2)
	for i := range m {
		m[i] = float64(i) / float64(k+1)
	}
	return m
}

// Sums returns the row that has the given increments.
func Sums(increments []float64) []float64 {
	return floats.CumSum(make([]float64, len(increments)), increments)
}

// Rows returns count rows of zeros, which share one slice.
func Rows(count, levels int) (rows [][]float64, all []float64) {
	rows, all = make([][]float64, count), make([]float64, count*levels)
	for i := range rows {
		rows[i] = all[i*levels:][:levels]
	}
	return rows, all
}

// Resample returns the increments of a row on the breakpoints to, given those on from. It joins
// the midpoints of the levels by straight lines.
func Resample(increments, from, to []float64) []float64 {
	if slices.Equal(from, to) {
		return slices.Clone(increments)
	}
	row, result := Sums(increments), make([]float64, len(to)-1)
	middle := func(m []float64, i int) float64 { return (m[i] + m[i+1]) / 2 }
	j, before := 0, 0.0
	for i := range result {
		x := middle(to, i)
		for j < len(row) && middle(from, j) < x {
			j++
		}
		value := row[min(j, len(row)-1)]
		if 0 < j && j < len(row) {
			value -= increments[j] * (middle(from, j) - x) / (middle(from, j) - middle(from, j-1))
		}
		result[i], before = max(value-before, 0), value
	}
	return result
}

// Overlaps is Sums for a row that rounding must not take above 1.
func Overlaps(increments []float64) []float64 {
	row := Sums(increments)
	for i, q := range row {
		row[i] = min(q, 1)
	}
	return row
}

// Refinements returns successively finer subsets of the breakpoints m, the last of which is m.
func Refinements(m []float64) [][]float64 {
	const ratio, minLevelCount = 3, 3
	levels := len(m) - 1
	if levels < ratio*minLevelCount {
		return [][]float64{m}
	}
	coarse := make([]float64, levels/ratio+1)
	for i := range coarse {
		coarse[i] = m[i*levels/(len(coarse)-1)]
	}
	return append(Refinements(coarse), m)
}
