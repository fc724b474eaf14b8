package betascan

import (
	"slices"
	"testing"

	"github.com/assocmem/assocmem/mhn"
)

func TestScanShowsEveryLevelOfTheLineages(t *testing.T) {
	set, err := Lineages()
	if err != nil {
		t.Fatal(err)
	}
	network, err := mhn.New(set.Data, mhn.Euclidean)
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(t.Context(), network, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, count := range []int{1, 3, 9, 36} {
		if !slices.ContainsFunc(s.Shown, func(l mhn.Landscape) bool { return len(l.Points) == count }) {
			t.Errorf("no β with %d fixed points is shown", count)
		}
	}
}
