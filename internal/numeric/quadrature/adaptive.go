// Package quadrature integrates functions of one variable over finite intervals.
package quadrature

import (
	"fmt"
	"math"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/numeric"
)

// MaxNodeGap bounds the distance between the samples that [Integrate] takes in a panel of length 1.
const MaxNodeGap = 0.098

// Tolerances are relative to ∫|f|.
const (
	targetError                = 1e-13
	maxError, maxAbsoluteError = 1e-9, 1e-15  // Either is accepted after maxStrictSplits.
	maxStrictSplits, maxSplits = 1000, 10_000 // A step in f takes about 10.

	// A panel is split once if its own relative error exceeds featureError, unless it is negligible.
	featureError, negligiblePanel = 1e-12, 1e-14
)

// An Integral is the result of [Integrate].
type Integral struct {
	Value      float64
	Error      float64 // A conservative estimate.
	L1Norm     float64 // ∫|f|.
	MaxErrorAt float64 // The middle of the panel with the largest error.
}

// Integrate returns the integral of f over the panels between increasing edges, which it subdivides
// until the error is below 1e-13·∫|f|. If that takes long, as when f is noisy, it accepts
// 1e-9·∫|f| or 1e-15. Failing that, or if f is not finite, the error wraps [assocmem.ErrNotConverged].
//
// The rule is Clenshaw and Curtis's. It samples the ends of a panel, so a step near an end is detected, and
// a panel is split at its own nodes, so a feature that was sampled once is sampled again.
func Integrate(f func(float64) float64, edges []float64) (Integral, error) {
	panels := make([]panel, 0, len(edges)+4*ruleDegree)
	for i := 1; i < len(edges); i++ {
		panels = append(panels, newPanel(f, edges[i-1], edges[i]))
	}
	// An error that is negligible itself may come from the flank of a large peak.
	sum, _ := sumPanels(panels)
	panels, _ = splitPanels(f, panels, maxStrictSplits, func(p *panel) bool { return p.error > featureError*p.l1Norm && p.l1Norm > negligiblePanel*sum.L1Norm })

	for splitCount, lastSplitCount := 0, 1; ; splitCount += lastSplitCount {
		sum, maxPanelError := sumPanels(panels)
		switch {
		case !(sum.L1Norm+sum.Error <= math.MaxFloat64):
			return sum, fmt.Errorf("the integrand is not finite: %w", assocmem.ErrNotConverged)
		case sum.Error <= targetError*sum.L1Norm,
			sum.Error <= max(maxError*sum.L1Norm, maxAbsoluteError) && (lastSplitCount == 0 || splitCount > maxStrictSplits):
			return sum, nil
		case lastSplitCount == 0:
			return sum, fmt.Errorf("the integral %v is uncertain by %.1g: %w", sum.Value, sum.Error, assocmem.ErrNotConverged)
		}
		panels, lastSplitCount = splitPanels(f, panels, maxSplits-splitCount, func(p *panel) bool { return p.error >= maxPanelError/16 })
	}
}

// splitPanels splits up to limit of the panels that are selected, and returns how many it split.
func splitPanels(f func(float64) float64, panels []panel, limit int, isSelected func(*panel) bool) (_ []panel, splitCount int) {
	for i := range len(panels) {
		if splitCount == limit || !isSelected(&panels[i]) {
			continue
		}
		p := panels[i]
		from := p.from
		for k := 1; k < ruleDegree; k++ {
			// Every panel needs a number strictly inside it.
			if to := p.node(k); math.Nextafter(from, p.to) < to && math.Nextafter(to, p.to) < p.to {
				panels = append(panels, newPanel(f, from, to))
				from = to
			}
		}
		if from > p.from {
			panels[i] = newPanel(f, from, p.to)
			splitCount++
		}
	}
	return panels, splitCount
}

type panel struct{ from, to, value, error, l1Norm float64 }

func (p *panel) node(k int) float64 { return p.from + (p.to-p.from)*rule.nodes[k] }

func newPanel(f func(float64) float64, from, to float64) panel {
	p := panel{from: from, to: to}
	var samples [ruleDegree + 1]float64
	// The ends are sampled from just inside, since f may jump or be singular on them.
	inset := (to - from) * 0x1p-60
	first, last := max(from+inset, math.Nextafter(from, to)), min(to-inset, math.Nextafter(to, from))
	for k := range samples {
		x := p.node(k)
		if x < first {
			x = first
		} else if x > last {
			x = last
		}
		samples[k] = f(x)
	}
	// The last four Chebyshev coefficients measure the error: fewer could vanish by chance.
	var c0, c1, c2, c3 float64
	for k, y := range samples {
		p.value += rule.weights[k] * y
		p.l1Norm += rule.weights[k] * math.Abs(y)
		t := &rule.trailing[k]
		c0, c1, c2, c3 = c0+t[0]*y, c1+t[1]*y, c2+t[2]*y, c3+t[3]*y
	}
	p.error = 2 * (math.Abs(c0) + math.Abs(c1) + math.Abs(c2) + math.Abs(c3)) * (to - from)
	p.value *= to - from
	p.l1Norm *= to - from
	return p
}

// sumPanels also returns the largest error of any one panel.
func sumPanels(panels []panel) (sum Integral, maxPanelError float64) {
	var compensation float64 // Kahan's compensation
	for _, p := range panels {
		term := p.value - compensation
		next := sum.Value + term
		sum.Value, compensation = next, next-sum.Value-term
		sum.Error += p.error
		sum.L1Norm += p.l1Norm
		if !(p.error <= maxPanelError) {
			maxPanelError, sum.MaxErrorAt = p.error, p.from+(p.to-p.from)/2
		}
	}
	sum.Error += 8 * numeric.Epsilon * sum.L1Norm
	return sum, maxPanelError
}

const ruleDegree = 16

// rule is the Clenshaw–Curtis rule on [0, 1], with the weights that give the last Chebyshev coefficients.
var rule = func() (r struct {
	nodes, weights [ruleDegree + 1]float64
	trailing       [ruleDegree + 1][4]float64
},
) {
	halfAtEnds := func(k int) float64 {
		if k%ruleDegree == 0 {
			return 0.5
		}
		return 1
	}
	for k := range r.nodes {
		r.nodes[k] = (1 - math.Cos(math.Pi*float64(k)/ruleDegree)) / 2
		for n := range ruleDegree + 1 {
			coefficient := 2. / ruleDegree * halfAtEnds(k) * halfAtEnds(n) * math.Cos(math.Pi*float64(n*k%(2*ruleDegree))/ruleDegree)
			if n%2 == 0 {
				r.weights[k] += coefficient / float64(1-n*n)
			}
			if j := ruleDegree - n; j < len(r.trailing[k]) {
				r.trailing[k][j] = coefficient
			}
		}
	}
	return r
}()
