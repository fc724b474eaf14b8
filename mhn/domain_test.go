package mhn_test

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
)

// A setting is what every problem on a network is built from.
type setting struct {
	n        *mhn.Network
	beta     float64
	states   *mat.Dense
	from, to []float64
	progress func(done, total int)
}

type problem func(context.Context) (any, error)

func newProblem[T any](p interface {
	Solve(context.Context) (T, error)
},
) problem {
	return func(ctx context.Context) (any, error) { return p.Solve(ctx) }
}

func (s setting) listProblems() map[string]problem {
	n, beta, betas := s.n, s.beta, []float64{s.beta, 1}
	problems := map[string]problem{
		"Annealing":          newProblem(mhn.Annealing{Network: n, Betas: betas, Start: s.from, Progress: s.progress}),
		"Attention":          newProblem(mhn.Attention{Network: n, Beta: beta, Queries: s.states, Progress: s.progress}),
		"Barrier":            newProblem(mhn.Barrier{Network: n, Beta: beta, From: s.from, To: s.to}),
		"Basins":             newProblem(mhn.Basins{Network: n, Beta: beta, Samples: 30, Progress: s.progress}),
		"Cascade":            newProblem(mhn.Cascade{Network: n, Progress: s.progress}),
		"CascadeWithMinSize": newProblem(mhn.Cascade{Network: n, MinSize: 2, Progress: s.progress}),
		"Collapse":           newProblem(mhn.Collapse{Network: n, Samples: 30, Progress: s.progress}),
		"Clustering":         newProblem(mhn.Clustering{Network: n, Linkage: mhn.WardLinkage, Progress: s.progress}),
		"Comparison":         newProblem(mhn.Comparison{Network: n, Betas: betas, Progress: s.progress}),
		"EffectivePotential": newProblem(mhn.EffectivePotential{Network: n}),
		"Langevin":           newProblem(mhn.Langevin{Network: n, Beta: beta, Chains: 13, Samples: 2, Progress: s.progress}),
		"PCA":                newProblem(mhn.PCA{Network: n}),
		"Quench":             newProblem(mhn.Quench{Network: n, Betas: betas, Progress: s.progress}),
		"Reconstruction":     newProblem(mhn.Reconstruction{Network: n, W: mat.NewVecDense(len(s.from), s.from).T()}),
		"Retrieval":          newProblem(mhn.Retrieval{Network: n, Beta: beta, Queries: s.states, Progress: s.progress}),
		"Stability":          newProblem(mhn.Stability{Network: n, Beta: beta, W: s.from, Modes: 3}),
	}
	for _, d := range allDynamics {
		problems[d.String()] = newProblem(mhn.Evolution{Network: n, Beta: beta, Dynamics: d, Start: s.from, Times: []float64{0, 1, 3}, Progress: s.progress})
	}
	return problems
}

func newSetting(t testingT, rng *rand.Rand, data *mat.Dense, s mhn.Similarity, beta float64) setting {
	k, _ := data.Dims()
	return setting{n: newNetwork(t, data, s), beta: beta, states: data, from: drawWeights(rng, k, true), to: drawWeights(rng, k, true)}
}

// hasNaN searches the exported fields of a result.
func hasNaN(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Float64:
		return math.IsNaN(v.Float())
	case reflect.Pointer:
		if m, ok := v.Interface().(*mat.Dense); ok && m != nil {
			return slices.ContainsFunc(m.RawMatrix().Data, math.IsNaN)
		}
		return hasNaN(v.Elem())
	case reflect.Slice, reflect.Array:
		for _, element := range v.Seq2() {
			if hasNaN(element) {
				return true
			}
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && hasNaN(value) {
				return true
			}
		}
	default:
	}
	return false
}

// drawDegeneratePatterns draws one pattern or a few, on any scale, with copies and offsets.
func drawDegeneratePatterns(rng *rand.Rand) *mat.Dense {
	k, dimension := []int{1, 2, 3, 7, 12}[rng.IntN(5)], []int{1, 2, 9}[rng.IntN(3)]
	scale, offset := []float64{0, 1e-50, 1e-6, 1, 1, 1, 1e50}[rng.IntN(7)], []float64{0, 0, 1, 1e6}[rng.IntN(4)]
	distinct := drawGaussian(rng, k, dimension)
	kinds, data := []int{1, 2, k, k}[rng.IntN(4)], mat.NewDense(k, dimension, nil)
	data.Apply(func(mu, j int, _ float64) float64 { return scale * (offset + distinct.At(mu%kinds, j)) }, data)
	return data
}

func TestEveryProblemOverItsDomain(t *testing.T) {
	betas := []float64{0, 5e-324, 1e-300, 1e-100, 0.7, 3, 1e12, 1e100, math.MaxFloat64, -1, math.NaN(), math.Inf(1), math.Inf(-1)}
	free := []string{"Cascade", "CascadeWithMinSize", "Collapse", "Clustering", "EffectivePotential", "PCA", "Reconstruction"} // of β
	check.Property(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		data, form, beta := drawDegeneratePatterns(rng), mhn.Similarity(rng.IntN(2)), betas[rng.IntN(len(betas))]
		s := newSetting(t, rng, data, form, beta)
		problems := s.listProblems()
		problems["Scales"] = func(context.Context) (any, error) { return s.n.Scales() }
		for _, name := range slices.Sorted(maps.Keys(problems)) {
			var allowed []error
			switch {
			case name == "EffectivePotential":
				allowed = []error{nil, assocmem.ErrNoSolution}
			case name == "Scales" || slices.Contains(free, name):
				allowed = []error{nil}
			case !(beta >= 0) || math.IsInf(beta, 1), beta < 1e-120 && (name == "Basins" || name == "Langevin"):
				allowed = []error{assocmem.ErrInput}
			case name == "Barrier":
				allowed = []error{nil, assocmem.ErrNoSolution, assocmem.ErrInput}
				if form == mhn.Dot && data.RawMatrix().Cols == 1 {
					allowed = append(allowed, assocmem.ErrNotConverged)
				}
			default:
				allowed = []error{nil}
			}
			answer, err := problems[name](context.Background())
			if !slices.ContainsFunc(allowed, func(expected error) bool { return errors.Is(err, expected) }) || hasNaN(reflect.ValueOf(answer)) {
				t.Fatalf("%s, %v, β = %v, on\n%v\ngives %+v, %v", name, form, beta, mat.Formatted(data), answer, err)
			}
		}
	})
}

func TestEveryProblemNeedsANetwork(t *testing.T) {
	for _, n := range []*mhn.Network{nil, {}} {
		for name, solve := range (setting{n: n, beta: 1, from: []float64{1}}).listProblems() {
			if _, err := solve(t.Context()); !errors.Is(err, assocmem.ErrInput) {
				t.Errorf("%s gives %v", name, err)
			}
		}
	}
}

// A problem is cancelled at its first report of progress, or at the start if it makes none.
// The bubble of synctest fails the test if a goroutine is left behind.
func TestEveryProblemStopsWhenCancelled(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	data := drawGaussian(rng, 70, 3)
	for name := range newSetting(t, rng, data, mhn.Euclidean, 1).listProblems() {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			s, reports := newSetting(t, rng, data, mhn.Euclidean, 30), false
			s.from, s.to = check.Must(s.n.Weights(data.RawRowView(0), s.beta)), check.Must(s.n.Weights(data.RawRowView(1), s.beta))
			s.progress = func(done, total int) { reports = reports || done < total }
			check.Must(s.listProblems()[name](ctx))
			if s.progress = func(int, int) { cancel() }; !reports {
				cancel()
			}
			if _, err := s.listProblems()[name](ctx); !errors.Is(err, context.Canceled) {
				t.Errorf("%s gives %v", name, err)
			}
		})
	}
}
