package replica

// An Overlap is Parisi's order parameter q(x) with k steps: q(x) = Q[i] for
// Breakpoints[i] < x < Breakpoints[i+1]. It satisfies gonum/plot's XYer, as a staircase.
type Overlap struct {
	Breakpoints []float64 // m_0 = 0 to m_(k+1) = 1.
	Q           []float64 // q_0 ≤ … ≤ q_k. The last is the Edwards–Anderson overlap.
}

// Len returns the number of corners of the staircase.
func (o Overlap) Len() int { return 2 * len(o.Q) }

// XY returns the i-th corner of the staircase.
func (o Overlap) XY(i int) (x, q float64) { return o.Breakpoints[(i+1)/2], o.Q[i/2] }

// Distribution returns the distribution of the overlap of two replicas,
//
//	P(q) = Σ weights[j]·δ(q − values[j]),
//
// by increasing value. Levels that are within 1e-7 of each other count as one, so a plateau of
// q(x) is a single heavy atom, and a continuous part is many light ones.
func (o Overlap) Distribution() (values, weights []float64) {
	const maxMergedGap = 1e-7
	for i, q := range o.Q {
		if i == 0 || q-values[len(values)-1] > maxMergedGap {
			values, weights = append(values, q), append(weights, 0)
		}
		weights[len(weights)-1] += o.Breakpoints[i+1] - o.Breakpoints[i]
	}
	return values, weights
}
