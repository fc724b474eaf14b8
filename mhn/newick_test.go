package mhn_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assocmem/assocmem/internal/check"
	"github.com/assocmem/assocmem/mhn"
)

// The tree of attractors and a clustering are cut in the same way.
func ExampleTree_Dendrogram() {
	n, err := mhn.FromRows([][]float64{{0}, {1}, {5}, {5.5}, {12}}, mhn.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	tree, err := mhn.Cascade{Network: n}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	clustering, err := mhn.Clustering{Network: n}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range []mhn.Dendrogram{tree.Dendrogram(), clustering} {
		groups, err := d.Cut(3)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(groups)
	}
	// Output:
	// [0 0 1 1 2]
	// [0 0 1 1 2]
}

func TestDendrogramOfATreeIsCutAsItsGroupsAre(t *testing.T) {
	check.Property(t, func(t *rapid.T) {
		n, p, _ := drawNetwork(t, 8)
		tree := check.Must(mhn.Cascade{Network: n}.Solve(context.Background()))
		d, groups := tree.Dendrogram(), tree.Groups(p.beta)
		count := len(groups)
		for _, m := range d.Merges {
			if m.Height <= 1/math.Sqrt(p.beta) {
				count--
			}
		}
		clusters := check.Must(d.Cut(count))
		for mu, group := range groups {
			first := mu
			if group >= 0 {
				first = slices.Index(groups, group)
			}
			if len(clusters) != len(groups) || slices.Index(clusters, clusters[mu]) != first {
				t.Fatalf("the clusters are %v, but the groups are %v", clusters, groups)
			}
		}
	})
}

func TestNewickLabels(t *testing.T) {
	tree := check.Must(mhn.Cascade{Network: check.Must(mhn.FromRows([][]float64{{0}}, mhn.Euclidean))}.Solve(t.Context()))
	for label, expected := range map[string]string{
		"CD4+_T-cell/1": "CD4+_T-cell/1", "Naïve": "Naïve", `a\`: `a\`, "3'UTR": "3’UTR",
		"": "''", "T cell": "'T cell'", "a(1):b,[c];": "'a(1):b,[c];'", `5"`: `'5"'`, "a\nb": "'a b'", `a b\`: `'a b\ '`,
	} {
		tree.Labels = []string{label}
		if actual := tree.Newick(); actual != expected+";" {
			t.Errorf("%q is written as %s, expected %s;", label, actual, expected)
		}
	}
}
