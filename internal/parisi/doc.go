// Package parisi solves models with k steps of replica-symmetry breaking.
//
// Breakpoints 0 = m_0 < m_1 < … < m_(k+1) = 1 cut [0, 1] into levels 0 to k. A Parisi matrix is a
// row a_0 ≤ … ≤ a_k, and is passed as its increments Δ_i = a_i − a_(i−1), with Δ_0 = a_0, so that
// levels that have almost merged suffer no cancellation. From a last function f_k, with z standard normal,
//
//	f_(i−1)(h) = (1/m_i) ln E exp(m_i f_i(h + z√Δ_i))
//	P_i(h)     = ∫dy P_(i−1)(y) Normal(h − y; Δ_i) exp(m_i (f_i(h) − f_(i−1)(y)))
//
// where P_0 is normal with variance Δ_0. The value is ∫ P_0 f_0, and its derivatives are given by
// the moments ∫ P_i f_i′². The package has three layers.
//
//   - [Recursion] evaluates this for any smooth f_k, to about 1e-9. A [Site] does so for one Ising or
//     spherical spin, in units of energy and to about 1e-13, down to T = 0.
//   - [Iteration] finds the overlaps of coupled rows at fixed breakpoints, in time linear in k.
//   - [Search] minimises a [Functional] of one site over the overlaps and the breakpoints.
package parisi
