// Package branch follows the attractors of a modern Hopfield network in t = log β, and links them
// into a tree.
//
// A [Tracker] continues one attractor by a predictor–corrector method. It visits only stable
// points, so t itself serves as the parameter and conjugate gradients solve every system. Near a
// fold it solves the fold system by Newton's method; near any other end it approaches in steps
// that shrink geometrically, and extrapolates.
//
// A [Search] follows the attractor of each pattern down from β = ∞, or those that a sample of
// starts reaches. It displaces the state from each end, finds the path on which the iteration
// then converges, and follows that too if it is new.
//
// Lengths are in units of the bandwidth 1/√β, and vectors in the units of the patterns.
package branch
