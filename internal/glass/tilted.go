package glass

import (
	"math"
	"sync"

	"github.com/assocmem/assocmem/internal/numeric/quadrature"
)

// tiltedAverages holds averages ⟨·⟩ over X = sz with the weight (2cosh X)^θ, scaled to stay finite as s → ∞.
type tiltedAverages struct {
	a            float64 // θs
	logWeight    float64 // ln W, with W = E (2cosh X)^θ
	divergence   float64 // θ⟨ln 2cosh X⟩ − ln W
	q            float64 // ⟨tanh² X⟩
	sech2, sech4 float64 // s⟨sech² X⟩ and s⟨sech⁴ X⟩
	entropy      float64 // ⟨ln 2cosh X − X tanh X⟩
}

// averageTilted returns the averages for θ = a/s ≤ 1 and 1 ≲ s ≤ +Inf.
//
// With the weight exp θ|X| they have closed forms. The rest decays at least like exp −|X|,
// whatever s is, so one fixed rule on the half-line integrates it.
func averageTilted(s, a float64) tiltedAverages {
	theta := a / s
	var weight, logCosh, sech2, sech4, entropy float64
	for _, n := range halfLineRule() {
		z := n.x / s
		plain := n.weight * meanAbs * math.Exp(-(z-a)*(z-a)/2)
		extra := plain * math.Expm1(theta*n.logCoshExcess)
		full := plain + extra
		weight += extra
		logCosh += extra*n.x + full*n.logCoshExcess
		sech2 += full * n.sech2
		sech4 += full * n.sech2 * n.sech2
		entropy += full * n.entropy
	}
	// Every sum lacks the factor exp(a²/2), which could overflow.
	bulk := math.Erfc(-a / math.Sqrt2)
	total := bulk + weight/s
	shift := a*meanAbs*math.Exp(-a*a/2) + (theta*logCosh-a*a*weight)/s
	return tiltedAverages{
		a:          a,
		logWeight:  a*a/2 + math.Log(total),
		divergence: a*a/2 + shift/total - math.Log(total),
		q:          1 - sech2/total/s,
		sech2:      sech2 / total,
		sech4:      sech4 / total,
		entropy:    entropy / total / s,
	}
}

type node struct {
	x, weight      float64
	logCoshExcess  float64 // ln 2cosh x − x
	sech2, entropy float64
}

// halfLineRule is a Gauss–Legendre rule on panels that widen away from the poles at ±iπ/2.
var halfLineRule = sync.OnceValue(func() []node {
	rule := quadrature.GaussLegendre(16, 0, 1.5, 4, 9, 20, 42)
	nodes := make([]node, len(rule.Nodes))
	for i, x := range rule.Nodes {
		e := math.Exp(-2 * x)
		logCoshExcess := math.Log1p(e)
		nodes[i] = node{x, rule.Weights[i], logCoshExcess, 4 * e / ((1 + e) * (1 + e)), logCoshExcess + 2*x*e/(1+e)}
	}
	return nodes
})
