package jsoncodec_test

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/internal/jsoncodec"
)

type Inner struct {
	Values []float64
	Roots  []complex128 `json:"roots,omitempty"`
}

func (r Inner) MarshalJSON() ([]byte, error)     { return jsoncodec.Marshal(r) }
func (r *Inner) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, r) }

type Outer struct {
	Inner
	Matrix *mat.Dense
}

func (r Outer) MarshalJSON() ([]byte, error)     { return jsoncodec.Marshal(r) }
func (r *Outer) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, r) }

func TestEncoding(t *testing.T) {
	view := mat.NewDense(2, 3, []float64{1, 2, 3, math.Inf(-1), 5, 6}).Slice(0, 2, 0, 2).(*mat.Dense)
	for expected, value := range map[string]Outer{
		`{"Values":null,"Matrix":null}`: {},
		`{"Values":[],"Matrix":[]}`:     {Inner{Values: []float64{}}, &mat.Dense{}},
		`{"Values":[-0,"Infinity"],"roots":[[1,-0.5]],"Matrix":[[1,2],["-Infinity",5]]}`: {
			Inner{[]float64{math.Copysign(0, -1), math.Inf(1)}, []complex128{1 - 0.5i}}, view,
		},
		`{"Values":["NaN"],"Matrix":null}`: {Inner: Inner{Values: []float64{math.NaN()}}},
	} {
		for _, v := range []Outer{value, check.JSON(t, value)} {
			if actual := string(check.Must(json.Marshal(v))); actual != expected {
				t.Errorf("encoded %s, expected %s", actual, expected)
			}
		}
	}
}

func TestFiniteValuesEncodeAsInStandardLibrary(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.Float64()).Draw(t, "values")
		expected := check.Must(json.Marshal(struct{ Values []float64 }{values}))
		if actual := check.Must(json.Marshal(check.JSON(t, Inner{Values: values}))); string(actual) != string(expected) {
			t.Errorf("encoded %s, expected %s", actual, expected)
		}
	})
}

func TestEmptyObjectDecodesAsEmptyMatrix(t *testing.T) {
	var value Outer
	if err := json.Unmarshal([]byte(`{"values":[1],"Matrix":{}}`), &value); err != nil || len(value.Values) != 1 || !value.Matrix.IsEmpty() {
		t.Errorf("decoded %v with error %v", value, err)
	}
}

func TestInvalidInputLeavesValueUnchanged(t *testing.T) {
	for text, message := range map[string]string{
		`{"Values":[2,"inf"]}`:   `"inf" is not a number`,
		`{"Values":[1e999]}`:     "1e999",
		`{"roots":[[1,2,3]]}`:    "3 parts",
		`{"Matrix":[[1,2],[3]]}`: "row 1 has 1 entries",
		`{"Matrix":[[]]}`:        "row 0 has 0 entries",
		`{"Matrix":{"Rows":1}}`:  "Rows",
		`[1]`:                    "array",
	} {
		value := Outer{Inner: Inner{Values: []float64{1}}}
		if err := json.Unmarshal([]byte(text), &value); !errors.Is(err, assocmem.ErrInput) || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: error %v, expected %q", text, err, message)
		}
		if err := json.Unmarshal([]byte("null"), &value); err != nil || !reflect.DeepEqual(value, Outer{Inner: Inner{Values: []float64{1}}}) {
			t.Errorf("%s: value changed to %v, error %v", text, value, err)
		}
	}
}
