// Custommodel defines a learning rule that the library does not provide, Hebb synapses that saturate,
// and obtains its phase lines and a simulation. It imports only public packages, so a copy of this
// file compiles in any module. Replace the methods of saturating with those of your rule.
//
//	go run ./examples/custommodel [-T 0.2] [-bounds 0.2,1,3]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/quad"
)

// saturating is the rule W = √K φ(S/√K)/E[zφ(z)], where S is the Hebb coupling of K patterns, z is
// standard normal, and φ limits its argument to ±bound. The denominator preserves the signal.
type saturating struct{ bound float64 }

func (s saturating) transfer(z float64) float64 { return min(max(z, -s.bound), s.bound) }

// computeGain returns E[zφ(z)].
func (s saturating) computeGain() (float64, error) {
	if !(s.bound > 0) {
		return 0, fmt.Errorf("the bound is %v, expected a value above 0: %w", s.bound, assocmem.ErrInput)
	}
	return math.Erf(s.bound / math.Sqrt2), nil
}

// Theory states that the part of φ that is uncorrelated with z acts as independent random couplings.
func (s saturating) Theory(int) (dam.Theory, error) {
	gain, err := s.computeGain()
	if err != nil {
		return dam.Theory{}, err
	}
	excess, err := quad.Average{Std: 1, F: func(z float64) float64 { return math.Pow(s.transfer(z)/gain-z, 2) }}.Solve()
	return dam.Theory{NoisePerLoad: excess.Value}, err
}

// Activity states that the patterns are unbiased and the neurons unconstrained.
func (saturating) Activity() dam.Activity { return dam.Activity{} }

// Couplings applies the rule to each Hebb coupling of a finite network.
func (s saturating) Couplings(_ context.Context, _ int, patterns mat.Matrix, _ *rand.Rand) (dam.Couplings, error) {
	patternCount, _ := patterns.Dims()
	std := math.Sqrt(float64(patternCount))
	gain, err := s.computeGain()
	return dam.Couplings{Synapse: func(sum float64, _ *rand.Rand) float64 { return std * s.transfer(sum/std) / gain }}, err
}

func main() {
	temperature := flag.Float64("T", 0.2, "`temperature`")
	bounds := flag.String("bounds", "0.2,1,3", "`bounds` of the synapses in standard deviations, separated by commas")
	flag.Parse()
	log.SetFlags(0)

	fmt.Println("bound  capacity    global      load    m theory  m simulated")
	for text := range strings.SplitSeq(*bounds, ",") {
		bound, err := strconv.ParseFloat(text, 64)
		if err == nil {
			err = printComparison(context.Background(), saturating{bound}, *temperature)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// printComparison prints two phase lines, and the overlap at 60% of the capacity in theory and in a
// simulation. dam.Lines and dam.PhaseDiagram take the rule in the same way.
func printComparison(ctx context.Context, rule saturating, t float64) error {
	const neuronCount = 2000
	loads, err := dam.Boundaries{P: 2, T: t, Rule: rule}.Solve()
	if err != nil {
		return err
	}
	patternCount := 1 + int(0.6*loads.Retrieval*neuronCount)
	simulation, err := sim.Recall{P: 2, N: neuronCount, K: patternCount, T: t, Rule: rule, Samples: 8, Seed: 1}.Solve(ctx)
	if err != nil {
		return err
	}
	theory, err := dam.Memory{P: 2, Alpha: simulation.Alpha, T: t, Rule: rule}.Solve()
	if err != nil {
		return err
	}
	fmt.Printf("%-6g %.9f %.9f %.5f %.5f   %.5f ± %.5f\n", rule.bound, loads.Retrieval, loads.Global, simulation.Alpha, theory.M, simulation.M, simulation.StdErr)
	return nil
}
