// Package rtransform computes the R-transform of the couplings Ξᵀ f(Ω) Ξ of random patterns, and the
// other terms that such a spectral rule contributes to the replica-symmetric equations.
//
// An eigenvalue c of ΞᵀΞ/N gives the coupling eigenvalue x = c f(c). The noise samples c from the
// Marchenko–Pastur distribution μ, and the recalled pattern from the semicircle ν = cμ/α. With
// v = (x − R)/(1 − C(x − R)), R is the root of ⟨v⟩_μ = 0 above max x − 1/C. Then, with V = ⟨v⟩_ν
// and U = 1 + C²⟨v²⟩_μ,
//
//	a = V/(1 + CV),    R′ = ⟨v²⟩_μ/U,    D = ⟨(v − V)²⟩_ν/[U (1 + CV)²],    G − CR = ⟨ln(1 + Cv)⟩_μ.
//
// The reported R is less ⟨x⟩_μ, which removes the diagonal of the couplings.
package rtransform

import "math"

// Terms holds a, R, R′, D and G − CR. Beyond the domain of R, Slope is +Inf.
type Terms struct{ Signal, Reaction, Slope, Variance, Entropy float64 }

// Projector returns the terms of f(c) = 1/c, for which a solves α = (1 − a)(1 − Ca).
func Projector(alpha, response float64) Terms {
	if alpha >= 1 {
		return Terms{}
	}
	root := math.Hypot(1-response, 2*math.Sqrt(alpha*response))
	signal := 2 * (1 - alpha) / (1 + response + root)
	deficit := 2 * alpha / (1 - response + root) // 1 − a, without cancellation.
	if response > 1 {
		deficit = (response - 1 + root) / (2 * response)
	}
	return Terms{
		Signal: signal, Reaction: deficit * response * signal, Slope: signal * deficit / root,
		Entropy: alpha*math.Log(deficit/alpha) - (1-alpha)*math.Log1p(response*deficit),
	}
}

// Dreaming returns the terms of f(c) = (1 + t)/(1 + tc), for t > 0. As x is a Möbius function of c,
// all are elementary in one variable j ≥ j₀. With e = 1 + tj,
//
//	(1 + t) C = e B,    B = e + t(1 − α) − α/j,    B(j₀) = 0,
//	R = (1 + t)(j/e − j₀/e₀),    a = (1 + t)/[e(e + t)],    D = (1 + t)(dj/dC)/(e + t)².
func Dreaming(t, alpha, response float64) Terms {
	// w = α/j₀ is the positive root of w² − (1 + t(1 − α))w − tα.
	linear := 1 + t*(1-alpha)
	w := (math.Abs(linear) + math.Hypot(linear, 2*math.Sqrt(t*alpha))) / 2
	if linear < 0 {
		w = t * alpha / w
	}
	j0 := alpha / w
	b := t * j0
	e0, scaled := 1+b, (1+t)*response

	// y = j/j₀ − 1 solves y(e₀ + by)(b + w + by) = (1 + t)C(1 + y).
	y := solveConvexCubic(b*b, b*(e0+b+w), e0*(b+w)-scaled, scaled)
	e := e0 + b*y
	factor := (1 + t) * (1 + t) * j0 / (b*y*(b+w+b*y)/(1+y) + e*(b+w/((1+y)*(1+y))))
	return Terms{
		Signal: (1 + t) / (e * (e + t)), Reaction: (1 + t) * j0 * y / (e * e0),
		Slope: factor / (e * e), Variance: factor / ((e + t) * (e + t)),
		Entropy: alpha*math.Log1p(y) - j0*y - math.Log1p(b*y/e0),
	}
}

// solveConvexCubic returns the root y ≥ 0 of c₃y³ + c₂y² + c₁y = c₀, for c₃, c₂, c₀ ≥ 0. The root of
// the quadratic part is an upper bound, from which Newton's method decreases until rounding stops it.
func solveConvexCubic(c3, c2, c1, c0 float64) float64 {
	sum := (math.Abs(c1) + math.Sqrt(c1*c1+4*c2*c0)) / 2
	y := c0 / sum
	if c1 < 0 {
		y = sum / c2
	}
	for {
		next := y - (((c3*y+c2)*y+c1)*y-c0)/((3*c3*y+2*c2)*y+c1)
		if !(next < y) {
			return y
		}
		y = next
	}
}
