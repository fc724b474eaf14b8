package main

import (
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/assocmem/assocmem/mhn"
)

// A group is a part of the dendrogram between two splits whose parts are both large enough to be drawn.
type group struct {
	members  []int       // at its birth
	core     int         // a pattern that stays in it to the end
	sizes    plotter.XYs // its size from each β on, starting at its birth
	end      float64     // the β at which it splits or becomes too small; +Inf for a single pattern
	children []*group
}

// A condenser builds the groups of a dendrogram.
type condenser struct {
	merges  []mhn.Merge
	minSize int
}

// condense returns the root group for the least size that leaves at most maxLeaves leaves.
func condense(tree mhn.Tree, maxLeaves int) *group {
	c := condenser{tree.Dendrogram().Merges, max(tree.MinSize, 1)}
	// The patterns without a branch join last, and are left out.
	root := 2 * len(c.merges)
	for root > len(c.merges) && math.IsInf(c.mergeOf(root).Height, 1) {
		root = c.mergeOf(root).Left
	}
	for c.countSplits() >= maxLeaves {
		c.minSize += 1 + c.minSize/8
	}
	return c.buildGroup(root, 0)
}

func (c condenser) mergeOf(cluster int) mhn.Merge { return c.merges[cluster-len(c.merges)-1] }

func (c condenser) sizeOf(cluster int) int {
	if cluster <= len(c.merges) {
		return 1
	}
	return c.mergeOf(cluster).Size
}

func (c condenser) isSplit(m mhn.Merge) bool {
	return m.Height > 0 && !math.IsInf(m.Height, 1) && min(c.sizeOf(m.Left), c.sizeOf(m.Right)) >= c.minSize
}

func (c condenser) countSplits() (count int) {
	for _, m := range c.merges {
		if c.isSplit(m) {
			count++
		}
	}
	return count
}

// listMembers returns the patterns of a cluster, with those of larger parts first.
func (c condenser) listMembers(cluster int) (members []int) {
	for stack := []int{cluster}; len(stack) > 0; {
		cluster, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if cluster <= len(c.merges) {
			members = append(members, cluster)
		} else {
			larger, smaller := c.sortParts(c.mergeOf(cluster))
			stack = append(stack, smaller, larger)
		}
	}
	return members
}

func (c condenser) sortParts(m mhn.Merge) (larger, smaller int) {
	if c.sizeOf(m.Left) < c.sizeOf(m.Right) {
		return m.Right, m.Left
	}
	return m.Left, m.Right
}

func (c condenser) buildGroup(cluster int, born float64) *group {
	g := &group{members: c.listMembers(cluster), sizes: plotter.XYs{{X: born, Y: float64(c.sizeOf(cluster))}}, end: math.Inf(1)}
	g.core = g.members[0]
	for cluster > len(c.merges) && c.mergeOf(cluster).Height > 0 {
		m := c.mergeOf(cluster)
		beta := 1 / (m.Height * m.Height)
		larger, smaller := c.sortParts(m)
		if c.isSplit(m) {
			g.children = []*group{c.buildGroup(larger, beta), c.buildGroup(smaller, beta)}
		}
		if c.isSplit(m) || c.sizeOf(larger) < c.minSize {
			g.end = beta
			break
		}
		cluster, g.sizes = larger, append(g.sizes, plotter.XY{X: beta, Y: float64(c.sizeOf(larger))})
	}
	return g
}

// listGroups returns the group and its descendants, each after its children.
func (g *group) listGroups() (groups []*group) {
	for _, child := range g.children {
		groups = slices.Concat(groups, child.listGroups())
	}
	return append(groups, g)
}
