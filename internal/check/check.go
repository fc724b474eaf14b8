// Package check holds what the tests of all packages share: comparisons, seeded property
// tests and reference tables.
package check

import (
	"flag"
	"math"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// T is the part of [testing.T] that [rapid.T] has too.
type T interface {
	Helper()
	Errorf(format string, args ...any)
}

// Must returns the value, and panics on an error.
func Must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// Close fails the test unless actual is within tol·max(1, |expected|) of expected.
func Close(t T, name string, actual, expected, tol float64) {
	t.Helper()
	checkWithin(t, name, actual, expected, tol*max(1, math.Abs(expected)))
}

// Relative fails the test unless actual is within tol·|expected| of expected.
func Relative(t T, name string, actual, expected, tol float64) {
	t.Helper()
	checkWithin(t, name, actual, expected, tol*math.Abs(expected))
}

func checkWithin(t T, name string, actual, expected, limit float64) {
	t.Helper()
	if actual != expected && (math.IsInf(expected, 0) || !(math.Abs(actual-expected) <= limit)) {
		t.Errorf("%s = %v, expected %v (error %.2g, tolerance %.2g)", name, actual, expected, actual-expected, limit)
	}
}

// Property checks a property on inputs drawn from a fixed seed, so that every run sees the same ones.
// The flags -rapid.seed and -rapid.checks select other inputs.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}

var fixSeed = sync.OnceValue(func() error {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			return err
		}
	}
	return flag.Set("rapid.nofailfile", "true")
})
