// Package mhn finds the fixed points of modern Hopfield networks, and how they change with the
// inverse temperature β. It follows "A Bifurcation Theory for the Equilibria of Modern Hopfield
// Networks", and goes on to the exact tree of attractors.
//
// # The model
//
// A [Network] stores K patterns ξ in N dimensions. A state x gives each pattern a weight, and the
// map moves x to the weighted mean of the patterns:
//
//	w = softmax(β(Ξx + a) + b),    x ← Ξᵀw.
//
// The energetic bias a is 0 in the [Dot] form, where one step is attention, and −½|ξ|² in the
// [Euclidean] form, where it is mean shift. The entropic bias b is a log prior, 0 unless
// [Network.WithBias] sets it. Each step lowers the energy
//
//	V(x) = ½|x|² − β⁻¹ log Σ exp(β(ξ·x + a) + b).
//
// In terms of the weights alone the map is w ← softmax(β(G w + a) + b), with the Gram matrix
// G = ΞΞᵀ, and it raises the dual functional
//
//	Φ(w) = ½ wᵀG w + aᵀw + (H(w) + bᵀw)/β,    H(w) = −Σ w log w.
//
// So a [FixedPoint] has both weights and a state, and [FromGram] needs no patterns. There V = −Φ.
// The point is stable if its gain, β times the largest variance of the patterns under w, is below 1.
// At small β there is one fixed point, near the mean of the patterns. As β increases it splits along
// the structure of the data, until each pattern has an attractor of its own.
//
// # Which problem to solve
//
//   - [Attention]: what does one step give, for keys and values, or for partly observed queries?
//   - [Retrieval]: where do these queries end?
//   - [Quench]: which fixed points do the patterns themselves reach, at these β?
//   - [Cascade]: at exactly which β is each attractor born, and from which other?
//   - [Stability]: what are the gains of a fixed point, and their directions?
//   - [Network.Scales]: over which range of β does anything happen?
//   - [Barrier], [Basins]: how deep and how wide is a basin?
//   - [Annealing], [Langevin]: what happens under a slowly changing β, or under noise?
//   - [Evolution]: by what path do the weights get there, under the map, its flow or the replicator?
//   - [PCA], [EffectivePotential], [MarchenkoPastur]: along which direction, and when, does the
//     uniform state split?
//   - [Blocks], [Hierarchy], [Continuum]: what are the exact thresholds of nested blocks?
//   - [Clustering], [Reconstruction], [Comparison]: do the fixed points agree with a clustering?
//   - [Capacity]: how many random patterns can be stored?
//
// Package [github.com/assocmem/assocmem/mhn/patterns] reads patterns from files, and
// generates them.
//
// # Large sets
//
// No problem that iterates the map stores a K×K matrix. But a large set can have nearly K fixed
// points, each with K weights, so set OmitWeights and use [FixedPoint].X. Memory is then
// proportional to KN. Starts share their work, so pass them together in one [Retrieval], and use
// its Known field to give later queries the same labels.
//
// # Accuracy
//
// A start ends where plain iteration would. It follows the plain map until it enters a ball that
// leads to a known attractor: one in which the map provably contracts, or one around the trajectory
// of an earlier start, whose radius shrinks before a saddle. Newton's method refines the attractors,
// and never chooses among them. Near a bifurcation, where plain iteration needs millions of steps,
// the slow motion is integrated as a flow.
//
// With 300 patterns or more, most steps are taken in float32 and skip patterns of negligible weight.
// So a start within about 1e-6/√β of the boundary between two basins may end in either. Each fixed
// point is refined in float64, to about 1e-10, and bounds its own error. No result depends on Workers.
//
// Evenly spaced patterns, such as a lattice or a ring, can make the energy flat to within rounding
// over a whole region. It is returned as one fixed point with Plateau set.
package mhn
