package mhn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/mhn/internal/branch"
	"github.com/assocmem/assocmem/mhn/internal/distance"
)

// treeVersion is the version of a tree's JSON form.
const treeVersion = 1

// A Tree holds the attractors that a [Cascade] found, over all β, each linked to its parent.
//
// Package encoding/json writes its exported fields, and reads them back. A tree that was read
// needs [Tree.Attach] before it serves [Tree.At], [Tree.Point] and [Tree.Trace].
type Tree struct {
	Version  int      `json:"version"` // Of the JSON form: 1.
	Labels   []string `json:"labels"`  // The name of each pattern.
	Own      []int    `json:"own"`     // The branch that ends on each pattern, or −1. Copies of a pattern share one.
	Branches []Branch `json:"branches"`

	MinSize int `json:"minSize,omitempty"` // That of the Cascade; 0 for a full tree.
	// Joins says where each pattern enters a tree with MinSize, which lacks most patterns' own branches.
	Joins []Join `json:"joins,omitempty"`
	// Fingerprint holds checksums of the patterns and their biases, for [Tree.Attach].
	Fingerprint []float64 `json:"fingerprint,omitempty"`

	network     *Network
	reduced     *reduction
	paths       []*distance.Lazy[*branch.Path]
	workerCount int
}

// A Branch is one attractor, over the whole range of β in which it is stable.
type Branch struct {
	Born   *Event `json:"born"`   // Its lower end; nil for the root, which reaches β = 0.
	Lost   *Event `json:"lost"`   // Its upper end; nil for a pattern's own, which reaches β = ∞.
	Parent int    `json:"parent"` // The branch to which it converges just below Born; −1 for the root.
	Size   int    `json:"size"`   // The number of patterns in its group just above Born; see [Tree.Groups].

	// Memorized is the lowest β at which a pattern's own branch gives half of its weight to that
	// pattern and its copies. It is nil for any other branch; see also [Tree.Memorization].
	Memorized *float64 `json:"memorized,omitempty"`
	// Anchor lets [Tree.Attach] find the branch again. It is nil if its pattern serves for that.
	Anchor *Anchor `json:"anchor,omitempty"`
}

// A Join is the highest β at which a pattern was seen to converge to a branch. It is resolved to about 20%.
type Join struct {
	Branch int     `json:"branch"`
	Beta   float64 `json:"beta"`
}

// Persistence returns the range of log β over which the branch stands for a group of patterns:
// from Born up to Lost or Memorized. It is 0 for a pattern that is memorized from its birth on,
// and +Inf for the root.
func (b Branch) Persistence() float64 {
	switch {
	case b.Born == nil:
	case b.Lost != nil:
		return math.Log(b.Lost.Beta / b.Born.Beta)
	case b.Memorized != nil:
		return math.Log(*b.Memorized / b.Born.Beta)
	}
	return math.Inf(1)
}

// Lives reports whether the branch is an attractor at β.
func (b Branch) Lives(beta float64) bool {
	return (b.Born == nil || beta > b.Born.Beta) && (b.Lost == nil || beta < b.Lost.Beta)
}

// An Event is a bifurcation at which the gain of an attractor reaches 1.
type Event struct {
	Beta float64   `json:"beta"`
	Kind EventKind `json:"kind"`
	// Error estimates the relative error of Beta. It is below 1e-9, unless the gain stays within
	// rounding of 1 over a whole range of β, as it does for patterns on a long regular lattice.
	Error float64 `json:"error"`
}

// EventKind is the way in which an attractor ends.
type EventKind string

const (
	// Fold is where the attractor meets a saddle, and both vanish.
	Fold EventKind = "fold"
	// BranchPoint is where it crosses another branch, as in a pitchfork. That takes a symmetry.
	BranchPoint EventKind = "branch point"
	// PlateauEdge is where its gain comes within rounding of 1 and stays there, as on a long regular
	// lattice; see [FixedPoint.Plateau]. The parent is the first attractor that float64 resolves
	// below the plateau, and no branch is alive on it.
	PlateauEdge EventKind = "plateau edge"
)

// UnmarshalJSON reads what package encoding/json wrote of a tree, and checks that it is one.
func (t *Tree) UnmarshalJSON(data []byte) error {
	type fields Tree
	var read fields
	if err := json.Unmarshal(data, &read); err != nil {
		return err
	}
	if read.Version != treeVersion {
		return fmt.Errorf("mhn: the tree has version %d, and this library reads version %d: %w", read.Version, treeVersion, assocmem.ErrInput)
	}
	count := len(read.Branches)
	if len(read.Own) != len(read.Labels) || slices.ContainsFunc(read.Own, func(b int) bool { return b < -1 || b >= count }) {
		return fmt.Errorf("mhn: the tree does not give a branch or −1 for each label: %w", assocmem.ErrInput)
	}
	if i := Tree(read).findOrphan(); i >= 0 {
		return fmt.Errorf("mhn: branch %d of the tree has no parent born before it: %w", i, assocmem.ErrInput)
	}
	isInvalid := func(j Join) bool {
		return j.Branch < -1 || j.Branch >= count || j.Branch >= 0 && !(j.Beta > 0 && j.Beta >= read.Branches[j.Branch].birth())
	}
	if len(read.Joins) > 0 && len(read.Joins) != len(read.Own) || slices.ContainsFunc(read.Joins, isInvalid) {
		return input.Errorf("the joins of the tree do not give a branch and a β above its birth for each label")
	}
	*t = Tree(read)
	t.setSizes()
	return nil
}

// findOrphan returns the first branch that neither is the one root nor has an older parent, or −1.
// Without one, every line of parents ends at the root.
func (t Tree) findOrphan() int {
	rooted := false
	for i, b := range t.Branches {
		switch {
		case b.Born == nil && b.Parent == -1 && !rooted:
			rooted = true
		case b.birth() <= 0 || b.Parent < 0 || b.Parent >= len(t.Branches) || !(t.Branches[b.Parent].birth() < b.birth()):
			return i
		}
	}
	return -1
}

// orderByBirth returns the branches by decreasing birth, so that each precedes its parent. Births that
// differ by no more than their accuracy are ordered by index, which rounding cannot change.
func (t Tree) orderByBirth() []int {
	const tieTolerance = 1e-9
	order := make([]int, len(t.Branches))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(t.Branches[b].birth(), t.Branches[a].birth()) })
	for from := 0; from < len(order); {
		// A run of ties ends at the parent of one of its members.
		limit := t.Branches[order[from]].birth() * (1 - tieTolerance)
		to := from
		for ; to < len(order) && (to == from || t.Branches[order[to]].birth() > limit); to++ {
			if parent := t.Branches[order[to]].Parent; parent >= 0 {
				limit = max(limit, t.Branches[parent].birth())
			}
		}
		slices.Sort(order[from:to])
		from = to
	}
	return order
}

func (b Branch) birth() float64 {
	if b.Born == nil {
		return 0
	}
	return b.Born.Beta
}

// Birth returns the β at which a pattern's own branch ends as β decreases, or 0 if it never does.
// If the pattern has no attractor at any β, as many have none under [Dot], or if MinSize has
// left its branch out, ok is false.
func (t Tree) Birth(pattern int) (beta float64, ok bool) {
	if pattern < 0 || pattern >= len(t.Own) || t.Own[pattern] < 0 {
		return 0, false
	}
	return t.Branches[t.Own[pattern]].birth(), true
}

// Groups cuts the tree at β. It returns for each pattern the branch that its attractor has become
// when β has been lowered slowly from ∞, or −1 if it has none. A [Quench] groups every pattern, by
// the attractor to which it converges at once; and [Tree.Dendrogram] cuts by the number of groups.
// In a tree with MinSize a pattern is in no group above its [Join].
func (t Tree) Groups(beta float64) []int {
	ancestors, groups := make([]int, len(t.Branches)), make([]int, len(t.Own))
	for _, i := range slices.Backward(t.orderByBirth()) {
		ancestors[i] = i
		if b := t.Branches[i]; b.Born != nil && beta <= b.Born.Beta {
			ancestors[i] = ancestors[b.Parent]
		}
	}
	for pattern := range groups {
		groups[pattern] = -1
		if join := t.joinOf(pattern); join.Branch >= 0 && !(beta > join.Beta) {
			groups[pattern] = ancestors[join.Branch]
		}
	}
	return groups
}

// joinOf returns where a pattern enters the tree. Its Branch is −1 if it never does.
func (t Tree) joinOf(pattern int) Join {
	if t.Own[pattern] >= 0 || pattern >= len(t.Joins) {
		return Join{t.Own[pattern], math.Inf(1)}
	}
	return t.Joins[pattern]
}

func (t Tree) setSizes() {
	for i := range t.Branches {
		t.Branches[i].Size = 0
	}
	for pattern := range t.Own {
		if join := t.joinOf(pattern); join.Branch >= 0 {
			t.Branches[join.Branch].Size++
		}
	}
	for _, i := range t.orderByBirth() {
		if b := t.Branches[i]; b.Parent >= 0 {
			t.Branches[b.Parent].Size += b.Size
		}
	}
}
