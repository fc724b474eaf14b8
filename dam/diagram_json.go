package dam

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/jsoncodec"
)

// storedDiagram is the JSON form of a [Diagram]. Its arrays are indexed [i][j], as the methods are.
type storedDiagram struct {
	P          int
	Indices    Indices
	Rule       storedRule `json:",omitzero"`
	Alphas, Ts []float64
	M, Q       [][]float64
	Phase      [][]Branch
	Branch     [][]Branch // of the state that At returns
	States     [][]State  `json:",omitzero"` // only for a rule that cannot be stored
}

// A storedRule has one field set, or none for the Hebb rule.
type storedRule struct {
	Dreaming      *Dreaming      `json:",omitzero"`
	PseudoInverse *PseudoInverse `json:",omitzero"`
	Biased        *Biased        `json:",omitzero"`
	Examples      *Examples      `json:",omitzero"`
	Diluted       *Diluted       `json:",omitzero"`
	Clipped       *Clipped       `json:",omitzero"`
	Noisy         *Noisy         `json:",omitzero"`
}

// newStoredRule reports false for a rule that holds code: [Spectral], or a user's.
func newStoredRule(rule Rule) (s storedRule, ok bool) {
	for _, field := range reflect.ValueOf(&s).Elem().Fields() {
		if field.Type().Elem() == reflect.TypeOf(rule) {
			field.Set(reflect.New(field.Type().Elem()))
			field.Elem().Set(reflect.ValueOf(rule))
			return s, true
		}
	}
	return s, rule == nil
}

func (s storedRule) restore() Rule {
	for _, field := range reflect.ValueOf(s).Fields() {
		if !field.IsNil() {
			return field.Elem().Interface().(Rule)
		}
	}
	return nil
}

// MarshalJSON implements [encoding/json.Marshaler]. It writes the model, the axes "Alphas" and "Ts",
// and the arrays "M", "Q", "Phase" and "Branch" (that of [Diagram.At]), with one row for each load.
// A [Spectral] rule or a user's cannot be stored, so it then adds "States", which takes one call of At for each cell.
func (d Diagram) MarshalJSON() ([]byte, error) {
	alphaCount, tCount := d.Dims()
	s := storedDiagram{P: d.memory.P, Indices: d.memory.Indices, States: d.states}
	rule, storable := newStoredRule(d.memory.Rule)
	s.Rule = rule
	for j := range tCount {
		s.Ts = append(s.Ts, d.Y(j))
	}
	for i := range alphaCount {
		m, q, phase, branch := make([]float64, tCount), make([]float64, tCount), make([]Branch, tCount), make([]Branch, tCount)
		for j := range tCount {
			m[j], q[j] = d.Overlaps(i, j)
			phase[j], branch[j] = d.Phase(i, j), d.branch(i, j)
		}
		s.Alphas, s.M, s.Q = append(s.Alphas, d.X(i)), append(s.M, m), append(s.Q, q)
		s.Phase, s.Branch = append(s.Phase, phase), append(s.Branch, branch)
		if !storable {
			s.States = append(s.States, make([]State, tCount))
			for j := range tCount {
				s.States[i][j] = d.At(i, j)
			}
		}
	}
	return jsoncodec.Marshal(s)
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (d *Diagram) UnmarshalJSON(data []byte) error {
	return jsoncodec.UnmarshalAs(data, d, storedDiagram.restore)
}

func (s storedDiagram) restore() (Diagram, error) {
	if s.P == 0 && s.Alphas == nil && s.Ts == nil {
		return Diagram{}, nil
	}
	d, err := PhaseDiagram{P: s.P, Indices: s.Indices, Rule: s.Rule.restore(), Alphas: s.Alphas, Ts: s.Ts}.newDiagram()
	if err != nil {
		return Diagram{}, err
	}
	rows, columns := len(s.Alphas), len(s.Ts)
	if !hasShape(s.M, rows, columns) || !hasShape(s.Q, rows, columns) || !hasShape(s.Phase, rows, columns) || !hasShape(s.Branch, rows, columns) ||
		s.States != nil && !hasShape(s.States, rows, columns) {
		return Diagram{}, fmt.Errorf("dam: M, Q, Phase, Branch and any States must be %d × %d, as Alphas and Ts are: %w", rows, columns, assocmem.ErrInput)
	}
	d.states = s.States
	alphaOrder := invertIndices(d.alphaIndices, len(d.grid.Alphas))
	for l, j := range invertIndices(d.tIndices, len(d.grid.Ts)) {
		row := &d.grid.Rows[l]
		for k, i := range alphaOrder {
			if s.Branch[i][j] == Retrieval {
				row.M, row.Q = append(row.M, s.M[i][j]), append(row.Q, s.Q[i][j])
			} else {
				row.Glass = append(row.Glass, s.Q[i][j])
			}
			if s.Branch[i][j] == Glass {
				d.grid.GlassCounts[k] = l + 1
			}
			if s.Phase[i][j] == Glass {
				d.grid.FrozenCounts[k] = l + 1
			}
		}
	}
	// Isotherms represent only one order of the phases, so an edited file could be restored incorrectly.
	for i := range rows {
		for j := range columns {
			if m, q := d.Overlaps(i, j); m != s.M[i][j] || q != s.Q[i][j] || d.Phase(i, j) != s.Phase[i][j] || d.branch(i, j) != s.Branch[i][j] {
				return Diagram{}, fmt.Errorf("dam: cell (%d, %d) is inconsistent with the rest of its isotherm: %w", i, j, assocmem.ErrInput)
			}
		}
	}
	return d, nil
}

// invertIndices returns, for each of the distinct values of an axis, an index at which it was given.
func invertIndices(indices []int, valueCount int) []int {
	inverse := make([]int, valueCount)
	for i, k := range indices {
		inverse[k] = i
	}
	return inverse
}

func hasShape[T any](array [][]T, rows, columns int) bool {
	return len(array) == rows && !slices.ContainsFunc(array, func(row []T) bool { return len(row) != columns })
}
