// Package fronts solves scalar conservation laws by Dafermos's front tracking.
package fronts

import (
	"container/heap"
	"context"
	"math"
)

const (
	levelCount = 2048 // Gives about three digits.

	// MaxOscillations bounds the total variation of a profile, in units of twice its range.
	MaxOscillations = 64
)

// A Point is a vertex of a piecewise linear profile.
type Point struct{ X, U float64 }

// A Tracker rounds the profile to evenly spaced levels, and interpolates the flux linearly between them.
// The entropy solution of that problem is a finite set of fronts, which move at constant speed between
// collisions.
type Tracker struct {
	low, step  float64
	flux       []float64 // at each level
	speedRange float64
	duration   float64 // the current time

	initial, current []*front // from left to right; the first of each is at −∞
	collisions       collisions
	hull             []int
}

// A front is a jump from one level to another.
type front struct {
	left, right      int
	t, x, speed      float64 // It passes x at time t.
	originT, originX float64 // the time and position at which the state on its right began
	previous, next   *front
	successor        *front // the strongest front that leaves the collision in which this one ended
}

func (f *front) positionAt(t float64) float64 { return f.x + f.speed*(t-f.t) }
func (f *front) strength() int                { return max(f.left-f.right, f.right-f.left) }

func (k *Tracker) value(level int) float64 { return k.low + k.step*float64(level) }

func (k *Tracker) chordSlope(a, b int) float64 {
	return (k.flux[b] - k.flux[a]) / (k.step * float64(b-a))
}

// New returns a tracker at time 0 for a non-constant profile, along which the range of the derivative of
// flux has the width speedRange. ok is false if the profile exceeds MaxOscillations.
func New(profile []Point, flux func(float64) float64, speedRange float64) (k *Tracker, ok bool) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range profile {
		low, high = min(low, p.U), max(high, p.U)
	}
	k = &Tracker{low: low, step: (high - low) / levelCount, speedRange: speedRange, flux: make([]float64, levelCount+1)}
	for level := range k.flux {
		k.flux[level] = flux(min(k.value(level), high))
	}
	return k, k.addInitialFronts(profile)
}

// Advance moves the fronts to the time t, which must not decrease between calls. It stops early if ctx is cancelled.
func (k *Tracker) Advance(ctx context.Context, t float64) {
	k.duration = t
	for len(k.collisions) > 0 && k.collisions[0].t <= t && ctx.Err() == nil {
		k.collide(heap.Pop(&k.collisions).(collision))
	}
	k.current = k.current[:0]
	for f := k.initial[0]; f != nil; f = f.next {
		k.current = append(k.current, f)
	}
}

// addInitialFronts adds a front wherever the profile crosses the midpoint of two levels, and reports
// whether their number is within the limit.
func (k *Tracker) addInitialFronts(profile []Point) bool {
	levelOf := func(p Point) int { return int(math.Round((p.U - k.low) / k.step)) }
	last := &front{right: levelOf(profile[0]), x: math.Inf(-1)}
	k.initial = []*front{last}
	for i, b := range profile[1:] {
		a := profile[i]
		for target := levelOf(b); last.right != target; {
			left, right := last.right, last.right+max(-1, min(target-last.right, 1))
			x := a.X + (b.X-a.X)*((k.value(left)+k.value(right))/2-a.U)/(b.U-a.U)
			f := &front{left: left, right: right, x: x, speed: k.chordSlope(left, right), originX: x}
			k.link(last, f, 0)
			last, k.initial = f, append(k.initial, f)
		}
		if len(k.initial) > 2*MaxOscillations*levelCount {
			return false
		}
	}
	return true
}

// link makes two fronts neighbours, and schedules their collision.
func (k *Tracker) link(a, b *front, now float64) {
	a.next = b
	if b == nil {
		return
	}
	b.previous = a
	if a.speed > b.speed {
		heap.Push(&k.collisions, collision{now + max(0, b.positionAt(now)-a.positionAt(now))/(a.speed-b.speed), a, b})
	}
}

// collide replaces two fronts by the solution of the Riemann problem between their outer states: the edges
// of the convex hull of the flux, in order of increasing speed.
func (k *Tracker) collide(c collision) {
	a, b := c.left, c.right
	if a.next != b {
		return // The collision is stale: one of the fronts has collided with another.
	}
	k.hull = append(k.hull[:0], a.left)
	for level, direction := a.left, max(-1, min(b.right-a.left, 1)); level != b.right; {
		level += direction
		n := len(k.hull)
		for ; n > 1; n-- {
			i, j := k.hull[n-2], k.hull[n-1]
			if (k.flux[j]-k.flux[i])*float64(level-j) < (k.flux[level]-k.flux[j])*float64(j-i) {
				break
			}
		}
		k.hull = append(k.hull[:n], level)
	}
	x, last := a.positionAt(c.t), a.previous
	var successor *front
	for i, right := range k.hull[1:] {
		f := &front{left: k.hull[i], right: right, t: c.t, x: x, speed: k.chordSlope(k.hull[i], right), originT: c.t, originX: x}
		if i == 0 {
			k.link(last, f, c.t)
		} else { // They diverge, even if their rounded speeds say otherwise.
			last.next, f.previous = f, last
		}
		if right == b.right {
			f.originT, f.originX = b.originT, b.originX
		}
		last = f
		if successor == nil || f.strength() > successor.strength() {
			successor = f
		}
	}
	k.link(last, b.next, c.t)
	a.next, b.next, a.successor, b.successor = nil, nil, successor, successor
}

type collision struct {
	t           float64
	left, right *front
}

// collisions is a min-heap by time.
type collisions []collision

func (h collisions) Len() int           { return len(h) }
func (h collisions) Less(i, j int) bool { return h[i].t < h[j].t }
func (h collisions) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *collisions) Push(x any)        { *h = append(*h, x.(collision)) }

func (h *collisions) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
