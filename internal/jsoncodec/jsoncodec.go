// Package jsoncodec is the JSON encoding of all result types. It is that of [encoding/json],
// extended to the values that it drops or rejects:
//
//	±Inf and NaN   the strings "Infinity", "-Infinity" and "NaN"
//	complex128     [real, imaginary]
//	*mat.Dense     an array of rows
//
// A result type adopts it with two methods:
//
//	func (s State) MarshalJSON() ([]byte, error)     { return jsoncodec.Marshal(s) }
//	func (s *State) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, s) }
//
// A type with unexported fields passes Marshal a struct that embeds it and exports those fields,
// and decodes with [UnmarshalAs].
package jsoncodec

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/assocmem/assocmem"
)

// options keeps the v1 semantics, such as null for a nil slice, that stored results rely on.
var options = json.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(marshalFloat), json.MarshalToFunc(marshalComplex), json.MarshalToFunc(marshalMatrix))),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(unmarshalFloat), json.UnmarshalFromFunc(unmarshalComplex), json.UnmarshalFromFunc(unmarshalMatrix))),
)

// Marshal encodes the exported fields of the struct value, including promoted ones, as one object.
// It ignores the JSON methods of T and of the structs that T embeds, so those methods can call it.
func Marshal[T any](value T) ([]byte, error) {
	flat, indices := flatten(reflect.TypeFor[T]())
	for i, index := range indices {
		flat.Field(i).Set(reflect.ValueOf(value).FieldByIndex(index))
	}
	return json.Marshal(flat.Addr().Interface(), options)
}

// Unmarshal is the inverse of [Marshal]. It replaces *value, unless data is null or there is an
// error, which wraps [assocmem.ErrInput].
func Unmarshal[T any](data []byte, value *T) error {
	return UnmarshalAs(data, value, func(decoded T) (T, error) { return decoded, nil })
}

// UnmarshalAs is [Unmarshal] for a type whose JSON form is the struct S. The function restore
// validates the decoded form and converts it.
func UnmarshalAs[S, T any](data []byte, value *T, restore func(S) (T, error)) error {
	if jsontext.Value(data).Kind() == jsontext.KindNull {
		return nil
	}
	flat, indices := flatten(reflect.TypeFor[S]())
	if err := json.Unmarshal(data, flat.Addr().Interface(), options); err != nil {
		return fmt.Errorf("%w: %w", err, assocmem.ErrInput)
	}
	var stored S
	for i, index := range indices {
		reflect.ValueOf(&stored).Elem().FieldByIndex(index).Set(flat.Field(i))
	}
	restored, err := restore(stored)
	if err == nil {
		*value = restored
	}
	return err
}

// flatten returns a zero struct with the exported fields of t and no methods, and the index in t of each field.
func flatten(t reflect.Type) (flat reflect.Value, indices [][]int) {
	var fields []reflect.StructField
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() && (!field.Anonymous || field.Type.Kind() != reflect.Struct) {
			fields = append(fields, reflect.StructField{Name: field.Name, Type: field.Type, Tag: field.Tag})
			indices = append(indices, field.Index)
		}
	}
	return reflect.New(reflect.StructOf(fields)).Elem(), indices
}

func marshalFloat(encoder *jsontext.Encoder, x float64) error {
	return encoder.WriteToken(jsontext.Float(x))
}

func unmarshalFloat(decoder *jsontext.Decoder, x *float64) error {
	if decoder.PeekKind() != jsontext.KindString {
		return errors.ErrUnsupported // Selects the default decoding.
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if !slices.Contains([]string{"Infinity", "-Infinity", "NaN"}, token.String()) {
		return fmt.Errorf("string %.40q is not a number", token.String())
	}
	*x, err = token.Float()
	return err
}

func marshalComplex(encoder *jsontext.Encoder, z complex128) error {
	return json.MarshalEncode(encoder, []float64{real(z), imag(z)})
}

func unmarshalComplex(decoder *jsontext.Decoder, z *complex128) error {
	var parts []float64
	if err := json.UnmarshalDecode(decoder, &parts); err != nil {
		return err
	}
	if len(parts) != 2 {
		return fmt.Errorf("complex number has %d parts, expected [real, imaginary]", len(parts))
	}
	*z = complex(parts[0], parts[1])
	return nil
}

func marshalMatrix(encoder *jsontext.Encoder, m *mat.Dense) error {
	rows := make([][]float64, m.RawMatrix().Rows)
	for i := range rows {
		rows[i] = m.RawRowView(i)
	}
	return json.MarshalEncode(encoder, rows)
}

func unmarshalMatrix(decoder *jsontext.Decoder, m *mat.Dense) error {
	if decoder.PeekKind() == jsontext.KindBeginObject {
		// Plain encoding/json writes {} for any matrix. That decodes as an empty one.
		return json.UnmarshalDecode(decoder, &struct{}{}, json.RejectUnknownMembers(true))
	}
	var rows [][]float64
	if err := json.UnmarshalDecode(decoder, &rows); err != nil || len(rows) == 0 {
		return err
	}
	for i, row := range rows {
		if len(row) == 0 || len(row) != len(rows[0]) {
			return fmt.Errorf("matrix row %d has %d entries, expected %d", i, len(row), max(1, len(rows[0])))
		}
	}
	*m = *mat.NewDense(len(rows), len(rows[0]), slices.Concat(rows...))
	return nil
}
