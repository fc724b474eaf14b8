package lowstorage

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/parallel"
)

const (
	// minInnerTerms makes the loops over the inner block long enough to vectorise.
	minInnerTerms = 128

	// The sum is divided into at most maxPartialSums parts, with at most maxPartialEntries numbers in all.
	maxPartialSums, maxPartialEntries = 32, 1 << 23

	// termsPerPoll is the work between two checks of the context.
	termsPerPoll = 1 << 20
)

// A Class is a set of neurons whose pattern entries are equal up to a sign.
type Class struct {
	Signs string // Byte μ is 1 where pattern μ agrees with the first, and 0 elsewhere.
	Size  int
}

// SumPartitionFunction sums over the configurations of the neurons, whose classes are in order of
// decreasing size. A configuration in which k neurons agree with pattern μ has the weight
// Π_μ exp(exponents[μ, k]). It returns ln Z, and the probability of each μ and k.
func SumPartitionFunction(ctx context.Context, classes []Class, exponents *mat.Dense, workers int, progress func(done, total int)) (float64, *mat.Dense, error) {
	total, err := newClassSum(classes, exponents).sumRows(ctx, workers, progress)
	if err != nil {
		return 0, nil, err
	}
	z := floats.Sum(total.weights.RawRowView(0))
	total.weights.Scale(1/z, total.weights)
	return total.scale + math.Log(z), total.weights, nil
}

// A neuronBlock lists every way to choose how many neurons are up in each of some classes.
type neuronBlock struct {
	logCounts []float64 // Of the configurations that make each choice.
	agreeing  [][]int32 // By pattern and choice, the neurons of the block that agree with the pattern.
}

// addClass adds a class to the block.
func (b neuronBlock) addClass(class Class) neuronBlock {
	logFactorials := make([]float64, class.Size+1)
	for i := range logFactorials {
		logFactorials[i], _ = math.Lgamma(float64(i + 1))
	}
	extended := neuronBlock{agreeing: make([][]int32, len(b.agreeing))}
	for up := range class.Size + 1 {
		for _, logCount := range b.logCounts {
			extended.logCounts = append(extended.logCounts, logCount+logFactorials[class.Size]-(logFactorials[up]+logFactorials[class.Size-up]))
		}
		for mu, counts := range b.agreeing {
			agreeingCount := up
			if class.Signs[mu] == 0 {
				agreeingCount = class.Size - up
			}
			for _, count := range counts {
				extended.agreeing[mu] = append(extended.agreeing[mu], count+int32(agreeingCount))
			}
		}
	}
	return extended
}

// A classSum is Z as a table with a row for each choice in two outer blocks, and a column for each
// in the inner one. With three blocks none is large, and the loops over columns are long.
type classSum struct {
	inner, middle, outer neuronBlock
	exponents            *mat.Dense // N(x_μ m − t mᵖ), by pattern and number of agreeing neurons.
}

func newClassSum(classes []Class, exponents *mat.Dense) classSum {
	k, _ := exponents.Dims()
	empty := neuronBlock{[]float64{0}, slices.Repeat([][]int32{{0}}, k)}
	s := classSum{empty, empty, empty, exponents}
	for _, class := range classes {
		switch {
		case len(s.inner.logCounts) < minInnerTerms:
			s.inner = s.inner.addClass(class)
		case len(s.middle.logCounts) <= len(s.outer.logCounts):
			s.middle = s.middle.addClass(class)
		default:
			s.outer = s.outer.addClass(class)
		}
	}
	return s
}

// A histogram holds Boltzmann weights over exp(scale), by pattern and number of agreeing neurons.
type histogram struct {
	scale   float64
	weights *mat.Dense
}

// rescale increases the scale to at least the given one.
func (t *histogram) rescale(scale float64) {
	if scale > t.scale {
		floats.Scale(math.Exp(t.scale-scale), t.weights.RawMatrix().Data)
		t.scale = scale
	}
}

// sumRows adds the rows, in partial sums that do not depend on the number of workers.
func (s classSum) sumRows(ctx context.Context, workers int, progress func(done, total int)) (histogram, error) {
	k, n := s.exponents.Dims()
	rows := len(s.middle.logCounts) * len(s.outer.logCounts)
	partialSums := make([]histogram, min(rows, maxPartialSums, max(1, maxPartialEntries/(k*n))))
	counter := parallel.NewCounter(rows, progress)
	err := parallel.For(ctx, workers, len(partialSums), func(_, i int) error {
		partialSums[i] = histogram{math.Inf(-1), mat.NewDense(k, n, nil)}
		terms := make([]float64, len(s.inner.logCounts))
		batch := 1 + termsPerPoll/(k*len(terms))
		for row, end := i*rows/len(partialSums), (i+1)*rows/len(partialSums); row < end && ctx.Err() == nil; {
			count := min(batch, end-row)
			for range count {
				s.addRow(&partialSums[i], row, terms)
				row++
			}
			counter.Add(count)
		}
		return ctx.Err()
	})
	if err != nil {
		return histogram{}, err
	}
	total := partialSums[0]
	for _, partial := range partialSums[1:] {
		total.rescale(partial.scale)
		floats.AddScaled(total.weights.RawMatrix().Data, math.Exp(partial.scale-total.scale), partial.weights.RawMatrix().Data)
	}
	return total, nil
}

func (s classSum) addRow(t *histogram, row int, terms []float64) {
	const negligible = -700
	i, j := row%len(s.middle.logCounts), row/len(s.middle.logCounts)
	kernel.Affine(terms, 1, s.inner.logCounts, s.middle.logCounts[i]+s.outer.logCounts[j])
	for mu, agreeing := range s.inner.agreeing {
		exponents := s.exponents.RawRowView(mu)[s.middle.agreeing[mu][i]+s.outer.agreeing[mu][j]:]
		for column, count := range agreeing {
			terms[column] += exponents[count]
		}
	}
	maxTerm := kernel.Max(terms)
	if maxTerm-t.scale < negligible {
		return
	}
	t.rescale(maxTerm)
	kernel.Exp(terms, terms, -t.scale, negligible)
	for mu, agreeing := range s.inner.agreeing {
		weights := t.weights.RawRowView(mu)[s.middle.agreeing[mu][i]+s.outer.agreeing[mu][j]:]
		for column, count := range agreeing {
			weights[count] += terms[column]
		}
	}
}
