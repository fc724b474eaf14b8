package check

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"

	"gonum.org/v1/gonum/mat"
)

// JSON returns value after a round trip through encoding/json, and fails the test unless all exported
// fields are preserved bit for bit. The caller tests the methods that depend on unexported fields.
func JSON[V any](t T, value V) V {
	t.Helper()
	var decoded V
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &decoded)
	}
	if err != nil {
		t.Errorf("%T: JSON round trip: %v", value, err)
		return decoded
	}
	if path, differs := findDifference(reflect.ValueOf(value), reflect.ValueOf(decoded)); differs {
		t.Errorf("%T%s differs after a JSON round trip", value, path)
	}
	return decoded
}

// findDifference returns the path to the first exported value at which a and b differ.
func findDifference(a, b reflect.Value) (path string, differs bool) {
	switch a.Kind() {
	case reflect.Float64:
		return "", math.Float64bits(a.Float()) != math.Float64bits(b.Float()) && (!math.IsNaN(a.Float()) || !math.IsNaN(b.Float()))
	case reflect.Pointer:
		if a.IsNil() || b.IsNil() {
			return "", a.IsNil() != b.IsNil()
		}
		if m, ok := reflect.TypeAssert[*mat.Dense](a); ok {
			return "", !mat.Equal(m, b.Interface().(*mat.Dense))
		}
		return findDifference(a.Elem(), b.Elem())
	case reflect.Slice, reflect.Array:
		if a.Len() != b.Len() {
			return "", true
		}
		for i := range a.Len() {
			if path, differs := findDifference(a.Index(i), b.Index(i)); differs {
				return fmt.Sprintf("[%d]%s", i, path), true
			}
		}
		return "", false
	case reflect.Struct:
		for field, value := range a.Fields() {
			if !field.IsExported() {
				continue
			}
			if path, differs := findDifference(value, b.FieldByIndex(field.Index)); differs {
				return "." + field.Name + path, true
			}
		}
		return "", false
	}
	return "", !reflect.DeepEqual(a.Interface(), b.Interface())
}
