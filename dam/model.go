package dam

import (
	"cmp"
	"fmt"
	"math"
	"reflect"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/internal/rs"
	"github.com/assocmem/assocmem/internal/numeric"
	"github.com/assocmem/assocmem/internal/validate"
)

const input = validate.Checker("dam")

// newModel validates the order and the indices, and returns the equations of the Hebb rule.
func newModel(p int, indices Indices) (*rs.Hebb, error) {
	if indices != Distinct && indices != Repeated {
		return nil, input.Errorf("Indices is %d, expected Distinct or Repeated", indices)
	}
	hebb, err := rs.NewHebb(p, indices == Repeated)
	if err != nil {
		return nil, fmt.Errorf("dam: %w", err)
	}
	return hebb, nil
}

// newRuleModel returns the equations of a rule, or of the Hebb rule if that is nil.
func newRuleModel(p int, indices Indices, rule Rule) (rs.Model, error) {
	hebb, err := newModel(p, indices)
	if err != nil {
		return rs.Model{}, err
	}
	if rule == nil {
		return hebb.Model(), nil
	}
	if value := reflect.ValueOf(rule); value.Kind() == reflect.Pointer && value.IsNil() {
		return rs.Model{}, input.Errorf("Rule is a nil %T, expected a value, or an untyped nil for the Hebb rule", rule)
	}
	theory, err := rule.Theory(p)
	if err != nil {
		return rs.Model{}, err
	}
	activity := rule.Activity()
	if err := theory.validate(p, indices, activity); err != nil {
		return rs.Model{}, err
	}
	model, err := rs.NewModel(hebb, theory.convert(p, activity))
	if err != nil {
		return rs.Model{}, fmt.Errorf("dam: %w", err)
	}
	return model, nil
}

// normalisationTol is the error allowed in the sums over a rule's classes.
const normalisationTol = 1e-9

func (t Theory) validate(p int, indices Indices, activity Activity) error {
	switch {
	case !(math.Abs(activity.Mean) < 1 && activity.Stiffness >= 0):
		return input.Errorf("the rule's Activity is %+v, expected −1 < Mean < 1 and Stiffness ≥ 0", activity)
	case p > 2 && indices == Repeated:
		return input.Errorf("Indices is Repeated with a Rule at P = %d; the theory of rules covers only distinct indices", p)
	case p > 2 && (t.Kernel != nil || t.Noise != 0 || activity.Stiffness != 0):
		return input.Errorf("P is %d, expected P = 2: the theory covers a Kernel, constant Noise and a constraint on the activity only for pairwise couplings", p)
	}
	var weight, meanSquare float64
	for i, c := range t.Classes {
		if !(numeric.AllFinite(c.Weight, c.Entry, c.Readout, c.Transverse) && c.Weight >= 0 && c.Transverse >= 0) {
			return input.Errorf("the rule's Classes[%d] is %+v, expected finite fields, Weight ≥ 0 and Transverse ≥ 0", i, c)
		}
		weight, meanSquare = weight+c.Weight, meanSquare+c.Weight*c.Entry*c.Entry
	}
	if len(t.Classes) > 0 && max(math.Abs(weight-1), math.Abs(meanSquare-1)) > normalisationTol {
		return input.Errorf("the rule's Classes have the total weight %v and the mean square entry %v, expected 1 and 1", weight, meanSquare)
	}
	return cmp.Or(input.AtLeast("the rule's NoisePerLoad", t.NoisePerLoad, 0), input.AtLeast("the rule's Noise", t.Noise, 0))
}

// convert fills in the defaults of the Hebb rule.
func (t Theory) convert(p int, activity Activity) rs.Theory {
	converted := rs.Theory{NoisePerLoad: t.NoisePerLoad, Noise: t.Noise, Mean: activity.Mean, Stiffness: activity.Stiffness}
	if len(t.Classes) == 0 {
		t.Classes = []Class{{Weight: 1, Entry: 1, Readout: 1}}
	}
	if len(t.Classes) == 1 && activity.Stiffness > 0 { // The constraint distinguishes the two signs of an entry.
		c := t.Classes[0]
		t.Classes = []Class{{0.5, c.Entry, c.Readout, c.Transverse}, {0.5, -c.Entry, -c.Readout, c.Transverse}}
	}
	for _, c := range t.Classes {
		converted.Classes = append(converted.Classes, rs.Class(c))
	}
	if p > 2 {
		converted.NoisePerLoad++
		return converted
	}
	if t.Kernel == nil {
		t.Kernel = HebbKernel()
	}
	converted.Kernel = func(alpha float64) (func(float64) rs.KernelTerms, error) {
		evaluate, err := t.Kernel(alpha)
		if err == nil && evaluate == nil {
			err = fmt.Errorf("the rule's Kernel returns nil at Alpha = %v, expected a function: %w", alpha, assocmem.ErrInput)
		}
		return func(response float64) rs.KernelTerms { return rs.KernelTerms(evaluate(response)) }, err
	}
	return converted
}
