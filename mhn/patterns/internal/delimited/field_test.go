package delimited

import (
	"math"
	"testing"
)

func TestParseNumber(t *testing.T) {
	rejected := math.NaN()
	// Each gives the value without a decimal mark, with a point and with a comma.
	for text, expected := range map[string][3]float64{
		"7": {7, 7, 7}, "-0": {math.Copysign(0, -1), math.Copysign(0, -1), math.Copysign(0, -1)}, "−2e1": {-20, -20, -20}, "True": {1, 1, 1},
		"1'000": {1000, 1000, 1000}, "9007199254740993": {1 << 53, 1 << 53, 1 << 53},
		"1.234": {rejected, 1.234, 1234}, "1,234.5": {rejected, 1234.5, rejected}, "0,5": {rejected, rejected, 0.5}, "1.5D+01": {rejected, 15, rejected},
		"": {rejected, rejected, rejected}, "1_2": {rejected, rejected, rejected}, "1,": {rejected, rejected, rejected},
		"1D2": {rejected, rejected, rejected}, "inf": {rejected, rejected, rejected}, "1e999": {rejected, rejected, rejected},
	} {
		for i, mark := range []byte{0, '.', ','} {
			x, ok := parseNumber(text, mark)
			if ok == math.IsNaN(expected[i]) || ok && math.Float64bits(x) != math.Float64bits(expected[i]) {
				t.Errorf("%q with the mark %q is %v, %v; expected %v", text, mark, x, ok, expected[i])
			}
		}
	}
}
