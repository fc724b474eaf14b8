package learning

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim/internal/poll"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

const (
	maxLiteralLength = 200 // Of a rule that its Go literal identifies.
	probeSetCount    = 256 // The number of couplings in a checksum.
)

// Describe identifies a rule: by its Go literal if that holds no address, and else by its type and a
// checksum of the couplings that it gives k random patterns of n entries.
func Describe(ctx context.Context, rule dam.Rule, p, n, k int) (string, error) {
	if literal := fmt.Sprintf("%#v", rule); len(literal) <= maxLiteralLength && !strings.Contains(literal, "0x") {
		return literal, nil
	}
	patterns, err := drawProbe(ctx, rule, n, k)
	if err != nil {
		return "", err
	}
	random := stream.Key(0).NewRand()
	c, err := computeCouplings(ctx, rule, p, patterns, random)
	if err != nil {
		return "", err
	}
	values := make([]float64, probeSetCount)
	err = poll.For(ctx, len(values), n+k*p, func(i int) { values[i] = evaluate(c, patterns, random.Perm(n)[:p], random) })
	return fmt.Sprintf("%T%+v(%.10g)", rule, rule.Activity(), stream.ComputeChecksum(values)), err
}

// evaluate returns the coupling of one set of neurons, by its definition.
func evaluate(c dam.Couplings, vectors mat.Matrix, neurons []int, random *rand.Rand) (sum float64) {
	if c.Matrix != nil {
		return c.Matrix.At(neurons[0], neurons[1])
	}
	if c.Vectors != nil {
		vectors = c.Vectors
	}
	count, _ := vectors.Dims()
	for mu := range count {
		term := 1.0
		if c.Weights != nil {
			term = c.Weights[mu]
		}
		for _, i := range neurons {
			term *= vectors.At(mu, i)
		}
		sum += term
	}
	if c.Synapse != nil {
		return c.Synapse(sum, random)
	}
	return sum
}
