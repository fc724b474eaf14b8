// Package linkage performs agglomerative hierarchical clustering.
package linkage

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// A Merge joins two clusters. Of n points, cluster i < n is point i, and n + i is the result of merge i.
type Merge struct {
	Left, Right int
	Height      float64
	Size        int
}

// An Update is a Lance–Williams formula: the distance from a cluster c to the union of a and b, from the
// distances between the three and their sizes. It must be at least min(ac, bc).
type Update func(ac, bc, ab, a, b, c float64) float64

// Average is the mean distance between the points of two clusters.
func Average(ac, bc, _, a, b, _ float64) float64 { return (a*ac + b*bc) / (a + b) }

// Single is the minimum distance.
func Single(ac, bc, _, _, _, _ float64) float64 { return min(ac, bc) }

// Complete is the maximum distance.
func Complete(ac, bc, _, _, _, _ float64) float64 { return max(ac, bc) }

// Ward is the distance between the means, times √(2mn/(m + n)) for the sizes m and n.
func Ward(ac, bc, ab, a, b, c float64) float64 {
	return math.Sqrt(max((a+c)*ac*ac+(b+c)*bc*bc-c*ab*ab, 0) / (a + b + c))
}

// Agglomerate joins the nearest two clusters until one is left, and returns the merges by increasing
// height. It takes the distances[i][j] for j < i, and overwrites them. It fails only if ctx is cancelled.
//
// The method is the nearest-neighbour chain, which takes O(n²) time.
func Agglomerate(ctx context.Context, distances [][]float64, link Update) ([]Merge, error) {
	n := len(distances)
	distance := func(i, j int) *float64 { return &distances[max(i, j)][min(i, j)] }
	// A cluster is stored at the index of its first point.
	active, sizes, heights := make([]int, n), make([]float64, n), make([]float64, n)
	for i := range active {
		active[i], sizes[i] = i, 1
	}
	var merges []Merge
	var chain []int
	for len(active) > 1 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(chain) == 0 {
			chain = append(chain, active[0])
		}
		// A tie goes to the previous link, so that the chain has no cycle.
		tip, previous, minDistance := chain[len(chain)-1], -1, math.Inf(1)
		if len(chain) > 1 {
			previous = chain[len(chain)-2]
			minDistance = *distance(tip, previous)
		}
		nearest := previous
		// The distances to earlier clusters lie in a row, and those to later ones in a column.
		index, _ := slices.BinarySearch(active, tip)
		row := distances[tip]
		for _, c := range active[:index] {
			if row[c] < minDistance {
				nearest, minDistance = c, row[c]
			}
		}
		for _, c := range active[index+1:] {
			if d := distances[c][tip]; d < minDistance {
				nearest, minDistance = c, d
			}
		}
		if nearest != previous {
			chain = append(chain, nearest)
			continue
		}
		a, b := min(tip, previous), max(tip, previous)
		chain, active = chain[:len(chain)-2], slices.DeleteFunc(active, func(c int) bool { return c == b })
		for _, c := range active {
			if c != a {
				// Rounding must not bring the union nearer than its parts were.
				ac, bc := distance(a, c), *distance(b, c)
				*ac = max(link(*ac, bc, minDistance, sizes[a], sizes[b], sizes[c]), min(*ac, bc))
			}
		}
		sizes[a], heights[a] = sizes[a]+sizes[b], max(minDistance, heights[a], heights[b])
		merges = append(merges, Merge{a, b, heights[a], int(sizes[a])})
	}

	slices.SortStableFunc(merges, func(a, b Merge) int { return cmp.Compare(a.Height, b.Height) })
	clusterIDs := make([]int, n)
	for i := range clusterIDs {
		clusterIDs[i] = i
	}
	for i, m := range merges {
		merges[i].Left, merges[i].Right, clusterIDs[m.Left] = clusterIDs[m.Left], clusterIDs[m.Right], n+i
	}
	return merges, nil
}
