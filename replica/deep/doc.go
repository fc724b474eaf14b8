// Package deep is the replica theory of a layered network of perceptrons, after Yoshino,
// "From complex to simple: hierarchical free-energy landscape renormalized in deep neural
// networks" (arXiv:1910.09918). It computes how similar two networks are that fit the same data,
// layer by layer.
//
// # Model
//
// The network has width N and L = Depth layers of spherical weights, the bonds, l = 1..L. Between
// them lie layers of ±1 spins, of which layers 0 and L hold the M = αN inputs and outputs. Every spin
// must have the sign of the field from the layer below. Two solutions have the overlap Q(l) in their
// weights and q(l) in their spins. A layer is liquid if these are 0, and ordered otherwise.
//
// As α increases, order propagates inwards from both boundaries, one layer at a time. With [RandomLabels] the
// ordered layers are a glass: their overlaps are functions Q(x, l) and q(x, l) of Parisi's x, and each
// new layer adds a terrace to those outside it. With [TeacherStudent] they are a crystal, aligned with
// the teacher.
//
//   - [Network] gives the [Profile] of overlaps at one load, also with fluctuating boundaries.
//   - [Transitions] gives the loads α_g(l) at which the layers order.
//   - [Crossing] gives the load above which the student has more entropy near the teacher in every layer.
//   - [Relaxation] simulates a finite network, and measures the autocorrelation of each layer.
//
// # Free entropy
//
// This functional is our own derivation; we have not compared it with the paper's formulas. It treats
// the gap of each constraint as Gaussian, with the covariance λ(l) = q(l−1) Q(l) q(l) between replicas.
// The logarithm of the volume of solutions, divided by NM, is
//
//	s = (1/α) Σ_(l=1..L) B[Q(l)] + Σ_(l=1..L−1) S[q(l)] + Σ_(l=1..L) W[λ(l)].
//
// With k steps of replica-symmetry breaking, an overlap is a row a_0 ≤ … ≤ a_k, which holds between
// the breakpoints 0 = m_0 < … < m_(k+1) = 1. With Δa_i = a_i − a_(i−1), w_i = m_(i+1) − m_i and
// G_i = 1 − Q_k + Σ_(j>i) m_j ΔQ_j,
//
//	B[Q] = ½ [ 1 + ln 2π + ln G_k + Q_0/G_0 + Σ_(i≥1) ln(G_(i−1)/G_i)/m_i ]
//	S[q] = ext_ε { I[ε] − ε_k/2 + ½ Σ w_i ε_i q_i }.
//
// I and W are both E f_0(z√a_0), where z is standard normal, Φ is its distribution function, and
//
//	f_(i−1)(h) = (1/m_i) ln E exp(m_i f_i(h + z√Δa_i))
//	f_k(h)     = ln 2cosh h for I[ε],    ln Φ(h/√(1 − λ_k)) for W[λ].
//
// For TeacherStudent there is one level, and
//
//	B = ½ [ 1 + ln 2π + Q + ln(1 − Q) ]
//	S = ext_ε { E ln 2cosh(ε + z√ε) − ε(1 + q)/2 }
//	W = 2 E (Φ ln Φ)(z√(λ/(1 − λ))).
//
// # Limits of the theory
//
// For L > 1 the Gaussian gaps are an approximation even as N → ∞, so compare it with simulations
// only qualitatively. Two signs of that:
//
//   - A perceptron realizes at most about 2^(M·H₂(1/α)) labelings, with H₂ the binary entropy in bits.
//     Random labels can therefore be fitted only if L·H₂(1/α) ≥ 1, that is up to α = 32.1, 77.0 and
//     178.3 for L = 5, 10 and 20. The equations have solutions above that, which are marked Unrealizable.
//   - With a free output every weight vector is allowed, so that Q = 0 exactly. The functional still
//     orders the first layer at α = π²/4.
//
// Replica symmetry is inaccurate for random labels: it gives α_g(3) = 86.1, against 43.9 with many steps.
//
// # High loads
//
// With broken symmetry, the solution that grows out of the liquid ends at a load that depends on the
// depth. For 100 steps and quenched boundaries it is about
//
//	Depth   2     3    4    5    6    7    8    20
//	α       5.9   14   26   40   52   58   67   77
//
// and fewer steps put it higher. There the top levels of the first hidden layer jump to q ≈ 1. From
// then on the solution depends on the start, and [Network.Solve] returns the one that it reaches by
// increasing α, marked Frozen. That takes seconds. With 100 steps it reaches α ≈ 300 from Depth 10 on,
// which is four times the load of the jump. In a shallow network the jump soon moves to small x, and
// the limit is α ≈ 7, 17 and 45 for Depth 2, 3 and 5. Beyond, the error wraps
// [assocmem.ErrNotConverged], as it does for the Symmetric solution of Depth 2 from between α = 40 and 50.
package deep
