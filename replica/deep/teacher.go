package deep

import (
	"math"

	"github.com/assocmem/assocmem/internal/parisi"
	"github.com/assocmem/assocmem/quad"
)

// studentTerms has the terms of [TeacherStudent], where a replica overlaps with the teacher as much as
// with another replica. Its rows have one level.
type studentTerms struct{}

// constraintRule averages functions of z√λ, whose nearest poles lie 2.8 off the real axis.
var constraintRule = parisi.NewRule(32)

func (studentTerms) Sphere(out *parisi.Response, _, field []float64) {
	out.Gap = 1 / (1 + field[0])
	out.StepRatios[0], out.Steps[0] = out.Gap, field[0]*out.Gap
	out.Value = parisi.FreeSphere + (out.Steps[0]-math.Log1p(field[0]))/2
}

// Spin sets the value that makes the spin's entropy Value − ε(1 − q)/2, as it is for random labels.
func (studentTerms) Spin(out *parisi.Response, _, field []float64, _ float64) error {
	eps := field[0]
	moments, err := quad.Field{Mean: eps, Std: math.Sqrt(eps)}.Solve()
	out.Steps[0], out.Gap, out.StepRatios[0] = moments.Tanh2, moments.Sech2, moments.Tanh2/max(eps, math.SmallestNonzeroFloat64)
	out.Value = moments.Log2Cosh - eps*(1-moments.Sech2)
	return err
}

// Wall omits the value, which a sweep does not need; see [studentConstraintEntropy].
func (studentTerms) Wall(out *parisi.Response, _, lambda []float64, gap float64) error {
	root, mean := math.Sqrt(lambda[0]), 0.0
	for j, z := range constraintRule.Nodes {
		mean += constraintRule.Weights[j] / quad.Mills(root*z)
	}
	out.Steps[0] = mean * math.Sqrt(liquidForce/gap)
	out.StepRatios[0] = out.Steps[0] / (2 * gap) // An approximation, which only preconditions the step.
	return nil
}

// studentConstraintEntropy returns 2 E[Φ ln Φ](z√(λ/gap)), in a variable in which the integrand stays smooth as gap → 0.
func studentConstraintEntropy(lambda, gap float64) (value float64) {
	for j, z := range constraintRule.Nodes {
		t := math.Sqrt(lambda) * z
		value += constraintRule.Weights[j] * quad.Mills(t) * quad.LogTail(t)
	}
	return value * math.Sqrt(liquidForce*gap)
}
