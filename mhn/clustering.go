package mhn

import (
	"context"
	"fmt"

	"github.com/assocmem/assocmem/internal/kernel"
	"github.com/assocmem/assocmem/internal/parallel"
	"github.com/assocmem/assocmem/mhn/internal/linkage"
)

// Linkage defines the distance between two clusters from the Euclidean distances of their patterns.
type Linkage int

const (
	// AverageLinkage is the mean distance from a pattern of one to a pattern of the other.
	AverageLinkage Linkage = iota
	// SingleLinkage is the minimum of those distances.
	SingleLinkage
	// CompleteLinkage is the maximum.
	CompleteLinkage
	// WardLinkage is the distance between their means, times √(2mn/(m + n)) for the sizes m and n.
	WardLinkage
)

var linkages = [...]struct {
	name string
	link linkage.Update
}{
	{"average", linkage.Average}, {"single", linkage.Single}, {"complete", linkage.Complete}, {"ward", linkage.Ward},
}

// String returns "average", "single", "complete" or "ward".
func (l Linkage) String() string {
	if l < AverageLinkage || l > WardLinkage {
		return fmt.Sprintf("Linkage(%d)", int(l))
	}
	return linkages[l].name
}

// Clustering is the agglomerative clustering of a network's patterns: starting from one cluster
// for each, it joins the nearest two until one is left. Biases are ignored.
type Clustering struct {
	Network *Network
	Linkage Linkage

	Workers  int                   // 0 means GOMAXPROCS.
	Progress func(done, total int) // Counts the patterns whose distances are known, and the merging as one more.
}

// A Dendrogram is the tree of a [Clustering], or that of a [Cascade] from [Tree.Dendrogram].
type Dendrogram struct {
	Merges []Merge // K − 1 of them, by increasing Height.
}

// A Merge joins two clusters. As in SciPy's linkage matrix, cluster i < K is pattern i,
// and cluster K + i is the result of merge i.
type Merge struct {
	Left, Right int
	Height      float64 // The distance between them; for a Tree, 1/√β.
	Size        int     // The patterns in both.
}

// Solve takes K²N operations and 4K² bytes. If that exceeds 16 GiB, which it does from
// 65,537 patterns, the error wraps [assocmem.ErrTooLarge].
func (c Clustering) Solve(ctx context.Context) (Dendrogram, error) {
	n := c.Network
	if err := n.check(); err != nil {
		return Dendrogram{}, err
	}
	if c.Linkage < AverageLinkage || c.Linkage > WardLinkage {
		return Dendrogram{}, input.Errorf("Linkage is %v, expected one of the four constants", c.Linkage)
	}
	workers, err := parallel.Workers(c.Workers)
	if err != nil {
		return Dendrogram{}, fmt.Errorf("mhn: %w", err)
	}
	if err := checkMemory(fmt.Sprintf("clustering %d patterns", n.set.Count), float64(n.set.Count)*float64(n.set.Count)/2, "use a sample"); err != nil {
		return Dendrogram{}, err
	}
	distances, counter := make([][]float64, n.set.Count), parallel.NewCounter(n.set.Count+1, c.Progress)
	if err := n.set.NewPairwise().EachRow(ctx, workers, func(mu int, row []float64) {
		distances[mu] = make([]float64, mu)
		kernel.Sqrt(distances[mu], row[:mu])
		counter.Add(1)
	}); err != nil {
		return Dendrogram{}, err
	}
	merges, err := linkage.Agglomerate(ctx, distances, linkages[c.Linkage].link)
	if err != nil {
		return Dendrogram{}, err
	}
	d := Dendrogram{make([]Merge, len(merges))}
	for i, m := range merges {
		d.Merges[i] = Merge(m)
	}
	counter.Add(1)
	return d, nil
}

// Cut returns the cluster of each pattern when count are left, for a count from 1 to K.
// They are numbered from 0 in the order of their first patterns.
func (d Dendrogram) Cut(count int) ([]int, error) {
	k := len(d.Merges) + 1
	if count < 1 || count > k {
		return nil, input.Errorf("count is %d, expected from 1 to %d clusters", count, k)
	}
	// Going down from the last merge, the parts of a cluster inherit its root.
	roots := make([]int, 2*k-count)
	for i := range roots {
		roots[i] = i
	}
	for i := k - count - 1; i >= 0; i-- {
		m := d.Merges[i]
		if min(m.Left, m.Right) < 0 || max(m.Left, m.Right) >= k+i {
			return nil, input.Errorf("merge %d joins clusters %d and %d, expected earlier ones", i, m.Left, m.Right)
		}
		roots[m.Left], roots[m.Right] = roots[k+i], roots[k+i]
	}
	clusters, numbers := make([]int, k), map[int]int{}
	for mu, root := range roots[:k] {
		if _, known := numbers[root]; !known {
			numbers[root] = len(numbers)
		}
		clusters[mu] = numbers[root]
	}
	return clusters, nil
}

// Order lists the patterns so that those of every cluster are contiguous, for drawing a matrix.
func (d Dendrogram) Order() []int {
	k := len(d.Merges) + 1
	var order []int
	for stack, visits := []int{2*k - 2}, 0; len(stack) > 0 && visits < 2*k; visits++ {
		c := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if c >= k && c < 2*k-1 {
			stack = append(stack, d.Merges[c-k].Right, d.Merges[c-k].Left)
		} else {
			order = append(order, c)
		}
	}
	return order
}
