package mhn

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// Dendrogram returns the mergers of the patterns as β decreases, in the form that a [Clustering] has, so
// that the two can be cut and compared alike. A height is the noise level 1/√β of the merger, and 0
// for copies of a pattern. Patterns without a branch join last, each as a Right at the height +Inf.
// In a tree with MinSize, a pattern merges with its branch at its [Join].
func (t Tree) Dendrogram() Dendrogram {
	var d Dendrogram
	k, height := len(t.Own), 0.0
	// An empty cluster is −1.
	merge := func(left, right int, beta float64) int {
		if left < 0 || right < 0 {
			return max(left, right)
		}
		height = max(height, 1/math.Sqrt(beta))
		d.Merges = append(d.Merges, Merge{left, right, height, d.sizeOf(left, k) + d.sizeOf(right, k)})
		return k + len(d.Merges) - 1
	}
	var pending, absent []int
	for pattern := range k {
		if t.joinOf(pattern).Branch >= 0 {
			pending = append(pending, pattern)
		} else {
			absent = append(absent, pattern)
		}
	}
	slices.SortStableFunc(pending, func(a, b int) int { return cmp.Compare(t.joinOf(b).Beta, t.joinOf(a).Beta) })
	clusters, root := slices.Repeat([]int{-1}, len(t.Branches)), -1
	for _, i := range t.orderByBirth() {
		b := t.Branches[i]
		for ; len(pending) > 0 && t.joinOf(pending[0]).Beta >= b.birth(); pending = pending[1:] {
			join := t.joinOf(pending[0])
			clusters[join.Branch] = merge(clusters[join.Branch], pending[0], join.Beta)
		}
		if b.Parent >= 0 {
			clusters[b.Parent] = merge(clusters[b.Parent], clusters[i], b.birth())
		} else {
			root = clusters[i]
		}
	}
	for _, pattern := range absent {
		root = merge(root, pattern, 0)
	}
	return d
}

// sizeOf returns the size of a cluster in a dendrogram of k patterns.
func (d Dendrogram) sizeOf(cluster, k int) int {
	if cluster < k {
		return 1
	}
	return d.Merges[cluster-k].Size
}

// simultaneousTolerance is the relative difference in height below which two mergers are one node.
// It is ten times the error of an [Event].
const simultaneousTolerance = 1e-8

// Newick returns the [Tree.Dendrogram] of the patterns that have a branch in the Newick format, with
// differences of 1/√β as lengths. Mergers that symmetry makes simultaneous are one node.
//
// Biopython and ete3 both read it. A label is quoted only if it is empty or holds a space or one of
// ()[]:;," and ete3 then needs quoted_node_names=True. Three things have no form that both read: an
// apostrophe becomes ’, a line break becomes a space, and a quoted label that ends in a backslash gains a space.
func (t Tree) Newick() string {
	var text strings.Builder
	k, merges := len(t.Own), t.Dendrogram().Merges
	var writeNode, writeChildren func(cluster int, parentHeight float64)
	writeChildren = func(cluster int, parentHeight float64) {
		if cluster < k || merges[cluster-k].Height*(1+simultaneousTolerance) < parentHeight {
			writeNode(cluster, parentHeight)
			return
		}
		writeChildren(merges[cluster-k].Left, parentHeight)
		text.WriteByte(',')
		writeChildren(merges[cluster-k].Right, parentHeight)
	}
	writeNode = func(cluster int, parentHeight float64) {
		height := 0.0
		if cluster < k {
			text.WriteString(formatNewickLabel(t.Labels[cluster]))
		} else {
			height = merges[cluster-k].Height
			text.WriteByte('(')
			writeChildren(cluster, height)
			text.WriteByte(')')
		}
		if !math.IsInf(parentHeight, 1) {
			fmt.Fprintf(&text, ":%.10g", parentHeight-height)
		}
	}
	root := k + len(merges) - 1
	for root >= k && math.IsInf(merges[root-k].Height, 1) {
		root = merges[root-k].Left
	}
	if root >= 0 {
		writeNode(root, math.Inf(1))
	}
	return text.String() + ";"
}

// newickReplacer removes what quotes cannot hold. The standard doubles an apostrophe, which ete3 fails to parse.
var newickReplacer = strings.NewReplacer("'", "’", "\n", " ", "\r", " ")

func formatNewickLabel(label string) string {
	isSpecial := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(`()[]:;,"`, r)
	}
	label = newickReplacer.Replace(label)
	if label != "" && !strings.ContainsFunc(label, isSpecial) {
		return label
	}
	if strings.HasSuffix(label, `\`) {
		label += " " // Otherwise it would escape the closing quote.
	}
	return "'" + label + "'"
}
