package fronts

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// roundingFraction is the fraction of the duration, or of the speed range, that is attributed to rounding.
const roundingFraction = 1e-9

// A State is a constant piece of the tracked solution.
type State struct {
	U                float64
	OriginT, OriginX float64 // The time and position at which it began.

	// Emitted reports that it began at a shock. A fan that opens from an initial jump is not emitted,
	// although it results from collisions at a time that is 0 up to rounding.
	Emitted bool
}

// PositionError estimates the distance of a front from the corresponding shock of the exact flux.
func (k *Tracker) PositionError() float64 { return 4 * k.duration * k.speedRange / levelCount }

// ValueError estimates the error of a [State] away from shocks.
func (k *Tracker) ValueError() float64 { return 2 * k.step }

// StateAt returns the state at x.
func (k *Tracker) StateAt(x float64) State { return k.rightState(k.current[k.indexLeftOf(x)]) }

// StatesNear returns the states within [Tracker.PositionError] of x.
func (k *Tracker) StatesNear(x float64) (states []State) {
	for _, f := range k.current[k.indexLeftOf(x-k.PositionError()) : k.indexLeftOf(x+k.PositionError())+1] {
		states = append(states, k.rightState(f))
	}
	return states
}

func (k *Tracker) rightState(f *front) State {
	return State{k.value(f.right), f.originT, f.originX, f.originT > roundingFraction*k.duration}
}

// indexLeftOf returns the index in current of the last front to the left of x.
func (k *Tracker) indexLeftOf(x float64) int {
	return sort.Search(len(k.current), func(i int) bool { return k.current[i].positionAt(k.duration) > x }) - 1
}

// isSonic reports whether the characteristics at the level side are almost parallel to the jump to the
// level other. The chord of the whole jump is then closer to the tangent at side than a short chord is.
func (k *Tracker) isSonic(side, other int) bool {
	const shortChord = 8
	slope := func(length int) float64 { return k.chordSlope(side, side+max(-length, min(other-side, length))) }
	return math.Abs(slope(levelCount)-slope(1))+roundingFraction*k.speedRange < math.Abs(slope(shortChord)-slope(1))
}

// MayBeEmitted reports whether x is within a few fronts of an emitted state, or of a shock that is
// about to emit. An emission appears among the fronts only once it spans a level.
func (k *Tracker) MayBeEmitted(x float64) bool {
	const window = 4
	index := k.indexLeftOf(x)
	for _, f := range slices.Backward(k.current[max(0, index-window)+1 : index+1]) {
		if k.rightState(f).Emitted || k.isSonic(f.right, f.left) {
			return true
		}
		if f.strength() > 1 {
			break
		}
	}
	for _, f := range k.current[index+1 : min(index+1+window, len(k.current))] {
		if f.strength() > 1 {
			return k.isSonic(f.left, f.right)
		}
		if k.rightState(f).Emitted {
			return true
		}
	}
	return false
}

// BracketShock follows the front that starts nearest to the point (foot, u) through its collisions,
// and returns an interval that contains its shock and no other. found is false if the front has vanished.
func (k *Tracker) BracketShock(foot, u float64) (from, to float64, found bool) {
	const minShockStrength = 16 // Weaker fronts are parts of a continuous wave.
	distance := func(f *front) float64 {
		return math.Abs(f.x-foot) + k.PositionError()*math.Abs(k.value(f.right)-u)/(k.step*levelCount)
	}
	f := slices.MinFunc(k.initial, func(a, b *front) int { return cmp.Compare(distance(a), distance(b)) })
	for f.successor != nil {
		f = f.successor
	}
	if f.next == nil && f != k.current[len(k.current)-1] || f == k.current[0] {
		return 0, 0, false
	}
	x := f.positionAt(k.duration)
	from, to = x-k.PositionError(), x+k.PositionError()
	for _, other := range k.current[k.indexLeftOf(from)+1 : k.indexLeftOf(to)+1] {
		if min(f.strength(), other.strength()) < minShockStrength {
			continue
		}
		if middle := (x + other.positionAt(k.duration)) / 2; middle < x {
			from = max(from, middle)
		} else if middle > x {
			to = min(to, middle)
		}
	}
	return from, to, true
}
