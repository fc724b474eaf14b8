package signs

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/dam/sim/internal/stream"
	"github.com/assocmem/assocmem/internal/check"
)

func drawMatrix(t *testing.T, n, k int) *Matrix {
	m := new(Matrix)
	if err := m.Draw(t.Context(), n, k, 0, 1); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestSumsMatchTheirDefinition(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {23, 129}, {70_001, 3}} {
		m := drawMatrix(t, size[0], size[1])
		spins := m.Pattern(0)
		for mu, sum := range check.Must(m.ComputeSums(t.Context(), spins)) {
			expected := 0
			for i, entry := range m.Pattern(mu) {
				expected += int(entry * spins[i])
			}
			if product := Dot(m.Pattern(mu), spins); int(sum) != expected || product != expected {
				t.Errorf("pattern %d of %v: the sum is %d and Dot is %d, expected %d", mu, size, sum, product, expected)
			}
		}
	}
}

func TestPassesCanBeCancelled(t *testing.T) {
	m := drawMatrix(t, 100, 10)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, digestErr := m.ComputeDigest(ctx)
	_, sumsErr := m.ComputeSums(ctx, m.Pattern(0))
	for i, err := range []error{digestErr, sumsErr, Corrupt(ctx, m.Pattern(0), 100, 0), m.Draw(ctx, 100, 10, 0, 0)} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("pass %d: error %v, expected cancellation", i, err)
		}
	}
}

func TestCorruptionIsNestedAndUniform(t *testing.T) {
	const n, trialCount = 7, 2000
	var meanRanks [n]float64
	for key := range stream.Key(trialCount) {
		previous := slices.Repeat([]int8{1}, n)
		for count := 1; count <= n; count++ {
			state := slices.Repeat([]int8{1}, n)
			if err := Corrupt(t.Context(), state, count, key); err != nil {
				t.Fatal(err)
			}
			if Dot(state, previous) != n-2 || (count == n && slices.Contains(state, 1)) {
				t.Fatalf("flip %d changes %v to %v, expected one more negative entry", count, previous, state)
			}
			for i := range state {
				if state[i] != previous[i] {
					meanRanks[i] += float64(count) / trialCount
				}
			}
			previous = state
		}
	}
	for _, rank := range meanRanks {
		check.Close(t, "the mean rank of a neuron", rank, 4, 4*2/math.Sqrt(trialCount))
	}
}
