package burgers

// A selection says which of the characteristics that meet at a point carries the entropy solution.
type selection int

const (
	undecided selection = iota
	maxPotential
	minPotential
)

// A monotonicity records whether a function has been observed to increase, and whether to decrease.
type monotonicity struct{ increases, decreases bool }

// observe records a change of the function along a step, unless it is within the noise.
func (t *monotonicity) observe(change, noise float64) {
	t.increases = t.increases || change > noise
	t.decreases = t.decreases || change < -noise
}

// A convexity holds the monotonicity of the initial profile u(y) and of the velocity T·H′(u). Each is
// nondecreasing exactly if its integral is convex.
type convexity struct{ profile, velocity monotonicity }

// selectRule applies Hopf's formula, which needs a monotonic profile, or else that of Lax and Oleinik.
func (s convexity) selectRule() selection {
	switch {
	case !s.profile.decreases:
		return maxPotential
	case !s.profile.increases:
		return minPotential
	case !s.velocity.increases:
		return maxPotential
	case !s.velocity.decreases:
		return minPotential
	}
	return undecided
}

// compare returns a difference that is positive if the potential a is preferred to b.
func (s selection) compare(a, b float64) float64 {
	if s == minPotential {
		return b - a
	}
	return a - b
}
