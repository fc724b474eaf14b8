package mhn

import (
	"cmp"
	"math"
	"slices"
)

// A Partition is a flat clustering of the patterns.
type Partition struct {
	Labels   []int     // The cluster of each pattern, or −1 for an outlier.
	Clusters []Cluster // By decreasing Size.
}

// A Cluster is a group of patterns that persists over a range of β.
type Cluster struct {
	Size int
	// It splits off at Born. At Ends it splits into two clusters, or has too few patterns left.
	Born, Ends float64
	// Stability is the sum over its patterns of the range of log β for which each stays in it.
	Stability float64
	// Branch is its attractor at Beta, the geometric mean of Born and Ends; see [Tree.Point].
	Branch int
	Beta   float64
}

// A condensedNode is a cluster of the condensed tree.
type condensedNode struct {
	Cluster
	parent int
	core   int // the dendrogram's cluster that is left at its end
}

// Clusters returns the most persistent flat clustering whose clusters have at least minSize ≥ 2
// patterns. It is the selection of HDBSCAN, with log β in place of the inverse distance: a split
// counts only if both parts have minSize patterns, and of the clusters that then remain it takes the
// disjoint ones with the largest total Stability. If there is no such split, all patterns are outliers.
func (t Tree) Clusters(minSize int) (Partition, error) {
	if minSize < max(2, t.MinSize) {
		return Partition{}, input.Errorf("minSize is %d, expected at least %d", minSize, max(2, t.MinSize))
	}
	d := t.Dendrogram()
	nodes, homes := d.condense(minSize)
	selected := selectStable(nodes)
	var chosen []int
	for i, s := range selected {
		if s == i {
			chosen = append(chosen, i)
		}
	}
	slices.SortStableFunc(chosen, func(a, b int) int { return cmp.Compare(nodes[b].Size, nodes[a].Size) })

	p, numbers := Partition{Labels: slices.Repeat([]int{-1}, len(t.Own))}, make([]int, len(nodes))
	for number, i := range chosen {
		c, pattern := nodes[i].Cluster, nodes[i].core
		for pattern >= len(t.Own) {
			pattern = d.Merges[pattern-len(t.Own)].Left
		}
		c.Beta, c.Branch = math.Sqrt(c.Born)*math.Sqrt(c.Ends), t.joinOf(pattern).Branch
		for b := t.Branches[c.Branch]; b.Born != nil && c.Beta <= b.Born.Beta; b = t.Branches[c.Branch] {
			c.Branch = b.Parent
		}
		p.Clusters, numbers[i] = append(p.Clusters, c), number
	}
	for pattern := range p.Labels {
		if s := selected[homes[pattern]]; s >= 0 {
			p.Labels[pattern] = numbers[s]
		}
	}
	return p, nil
}

// condense returns the condensed tree, with the root first and each node after its parent. For each
// cluster of the dendrogram it also returns the last node that contains it.
func (d Dendrogram) condense(minSize int) (nodes []condensedNode, homes []int) {
	k := len(d.Merges) + 1
	nodes, homes = []condensedNode{{parent: -1, core: 2*k - 2}}, make([]int, 2*k-1)
	// Copies never split. They count until one e-fold after the last split.
	maxBeta := 1.0
	if i := slices.IndexFunc(d.Merges, func(m Merge) bool { return m.Height > 0 }); i >= 0 {
		maxBeta = math.E / (d.Merges[i].Height * d.Merges[i].Height)
	}
	for i, m := range slices.Backward(d.Merges) {
		home, beta := homes[k+i], min(1/(m.Height*m.Height), maxBeta)
		homes[m.Left], homes[m.Right] = home, home
		node := &nodes[home]
		if node.core != k+i {
			continue // It has left its node already.
		}
		smaller, larger := m.Right, m.Left
		if d.sizeOf(smaller, k) > d.sizeOf(larger, k) {
			smaller, larger = larger, smaller
		}
		leavingCount := m.Size
		if d.sizeOf(smaller, k) < minSize && d.sizeOf(larger, k) >= minSize && m.Height > 0 {
			leavingCount, node.core = d.sizeOf(smaller, k), larger
		}
		if home > 0 {
			node.Stability, node.Ends = node.Stability+float64(leavingCount)*math.Log(beta/node.Born), beta
		}
		if d.sizeOf(smaller, k) >= minSize && m.Height > 0 {
			for _, part := range []int{m.Left, m.Right} {
				homes[part] = len(nodes)
				nodes = append(nodes, condensedNode{Cluster{Size: d.sizeOf(part, k), Born: beta}, home, part})
			}
		}
	}
	return nodes, homes
}

// selectStable returns for each node the selected one that contains it, or −1. The root is never selected.
func selectStable(nodes []condensedNode) []int {
	below, selected := make([]float64, len(nodes)), slices.Repeat([]int{-1}, len(nodes))
	for i := len(nodes) - 1; i > 0; i-- {
		below[nodes[i].parent] += max(nodes[i].Stability, below[i])
	}
	for i := 1; i < len(nodes); i++ {
		selected[i] = selected[nodes[i].parent]
		if selected[i] < 0 && nodes[i].Stability >= below[i] {
			selected[i] = i
		}
	}
	return selected
}
