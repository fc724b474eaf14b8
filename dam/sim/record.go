package sim

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Record holds what each sample of a result measured, which is what merging needs.
// It survives a round trip through encoding/json bit for bit.
type Record struct {
	Version int         // Of the format and of the random streams; now 1.
	Study   string      // The problem and those of its settings that affect a sample.
	First   int         // The index of the first sample.
	Values  [][]float64 // A row for each sample. The result's type says what the columns are.
}

// A valueSet holds the values that a measurement can have: the multiples of step from min to max.
// A step of 0 admits the whole interval.
type valueSet struct{ min, max, step float64 }

// stepTolerance is the relative rounding error allowed in a multiple of a step. Sums of 10⁹ terms stay below it.
const stepTolerance = 1e-11

// newMeanSet returns the possible means of termCount values of ±1.
func newMeanSet(termCount float64) valueSet { return valueSet{-1, 1, 1 / termCount} }

// energySet holds the energies whose variance is finite.
var energySet = valueSet{-1e150, 1e150, 0}

func (s valueSet) validate(name string, values ...float64) error {
	for _, value := range values {
		if !(s.min <= value && value <= s.max) {
			return fmt.Errorf("%s is %v, expected a value from %v to %v", name, value, s.min, s.max)
		}
		if s.step > 0 && math.Abs(math.Remainder(value, s.step)) > stepTolerance*math.Abs(value) {
			return fmt.Errorf("%s is %v, expected a multiple of %v", name, value, s.step)
		}
	}
	return nil
}

// computeMean returns the mean of f over the samples and its standard error, which is 0 for a single sample.
func (r Record) computeMean(f func(row []float64) float64) (mean, stdErr float64) {
	x := make([]float64, len(r.Values))
	for i, row := range r.Values {
		x[i] = f(row)
	}
	if len(x) == 1 {
		return x[0], 0
	}
	mean, variance := stat.MeanVariance(x, nil)
	return mean, math.Sqrt(max(variance, 0) / float64(len(x)))
}

// computeColumnMeans applies computeMean to count columns from first on.
func (r Record) computeColumnMeans(first, count int) (means, stdErrs []float64) {
	means, stdErrs = make([]float64, count), make([]float64, count)
	for j := range count {
		means[j], stdErrs[j] = r.computeMean(selectColumn(first + j))
	}
	return means, stdErrs
}

// computeStudentQuantile returns the number of standard errors that a mean exceeds with a given probability.
func computeStudentQuantile(probability, degreesOfFreedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: degreesOfFreedom}.Quantile(1 - probability)
}

func isStrictlyAscending[T cmp.Ordered](values []T) bool {
	return slices.IsSorted(values) && len(slices.Compact(slices.Clone(values))) == len(values)
}

func selectColumn(j int) func(row []float64) float64 {
	return func(row []float64) float64 { return row[j] }
}

// computeFractionBelow returns the fraction of the samples whose value in column j is below a threshold.
func (r Record) computeFractionBelow(j int, threshold float64) float64 {
	below := 0
	for _, row := range r.Values {
		if row[j] < threshold {
			below++
		}
	}
	return float64(below) / float64(len(r.Values))
}
