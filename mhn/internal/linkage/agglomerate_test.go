package linkage

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/assocmem/assocmem/internal/check"
)

func computeDistances(points ...float64) (distances [][]float64) {
	for i, x := range points {
		row := make([]float64, i)
		for j := range row {
			row[j] = math.Abs(x - points[j])
		}
		distances = append(distances, row)
	}
	return distances
}

func TestAgglomerate(t *testing.T) {
	for _, c := range []struct {
		update  Update
		heights [2]float64
	}{{Single, [2]float64{3, 6}}, {Complete, [2]float64{4, 12}}, {Average, [2]float64{3.5, 28. / 3}}, {Ward, [2]float64{3.5 * math.Sqrt(4./3), 28. / 3 * math.Sqrt(2.4)}}} {
		merges := check.Must(Agglomerate(t.Context(), computeDistances(0, 10, 1, 12, 4), c.update))
		for i, height := range c.heights {
			check.Close(t, "height", merges[2+i].Height, height, 1e-14)
			merges[2+i].Height = 0
		}
		if expected := []Merge{{0, 2, 1, 2}, {1, 3, 2, 2}, {5, 4, 0, 3}, {7, 6, 0, 5}}; !slices.Equal(merges, expected) {
			t.Errorf("merges %v, expected %v", merges, expected)
		}
	}
}

func TestAgglomerateStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Agglomerate(ctx, computeDistances(0, 1), Single); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, expected cancellation", err)
	}
}
