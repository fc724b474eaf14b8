package sim_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/dam/sim"
	"github.com/assocmem/assocmem/internal/check"
)

// The files represent users' stored results, and must never be regenerated.
func TestPartsOfVersion1StillMerge(t *testing.T) {
	checkStored(t, "recall_v1.json", sim.Recall{P: 3, N: 40, K: 150, T: 0.5, Replicas: true, Samples: 2})
	checkStored(t, "capacity_v1.json", sim.Capacity{P: 2, Ns: []int{60, 90}, Samples: 2})
	checkStored(t, "basin_v1.json", sim.Basin{Network: check.Must(sim.Random(40, 30, sim.Model{P: 3}, 0)), Samples: 2})
}

type mergeable[R any] interface {
	Solve(context.Context) (R, error)
	Merge(...R) (R, error)
}

func checkStored[R any](t *testing.T, name string, study mergeable[R]) {
	t.Helper()
	var part R
	if err := json.Unmarshal(check.Must(os.ReadFile(filepath.Join("testdata", name))), &part); err != nil {
		t.Fatal(err)
	}
	actual, err := study.Merge(part)
	if expected := check.Must(study.Solve(t.Context())); err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("%s gives %+v and the error %v, expected %+v", name, actual, err, expected)
	}
}

// checkDamagedValuesAreRefused replaces one value of a part at a time. Columns lists the impossible values of each column.
func checkDamagedValuesAreRefused[R any](t *testing.T, study mergeable[R], columns ...[]float64) {
	t.Helper()
	part := check.Must(study.Solve(t.Context()))
	for _, row := range reflect.ValueOf(part).FieldByName("Record").Interface().(sim.Record).Values {
		for j, values := range columns {
			original := row[j]
			for _, row[j] = range append(values, math.NaN(), math.Inf(1), math.Inf(-1)) {
				if _, err := study.Merge(part); !errors.Is(err, assocmem.ErrInput) || !strings.Contains(err.Error(), "damaged") {
					t.Errorf("%T with %v in column %d: error %v, expected a damaged sample", study, row[j], j, err)
				}
			}
			row[j] = original
		}
	}
	if _, err := study.Merge(part); err != nil {
		t.Errorf("%T refuses its own result: %v", study, err)
	}
}

func TestMergeRefusesImpossibleValues(t *testing.T) {
	overlaps := []float64{1.0005, -1.0005, 7, 0.123456789}
	recall := sim.Recall{P: 3, N: 40, K: 150, T: 0.5, Samples: 2}
	checkDamagedValuesAreRefused(t, recall, overlaps, []float64{0.5})
	recall.Replicas = true
	checkDamagedValuesAreRefused(t, recall, overlaps, overlaps)
	loads := []float64{-1, 9, 0.123456789}
	checkDamagedValuesAreRefused(t, sim.Capacity{P: 2, Ns: []int{60, 90}, Samples: 2}, loads, loads)
	// A pattern with the overlap 0.25 is lost, and then has no radius.
	basin := sim.Basin{Network: check.Must(sim.Random(40, 30, sim.Model{P: 3}, 0)), Samples: 2}
	checkDamagedValuesAreRefused(t, basin, []float64{-0.025, 0.525, 0.31}, append(overlaps, 0.25))
}
