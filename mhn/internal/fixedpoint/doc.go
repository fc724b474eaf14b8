// Package fixedpoint finds the fixed point that plain iteration of the map reaches from each start.
//
// Every start follows the plain map, since an accelerated one can change basins. Newton's method
// only proposes attractors; a trajectory ends when it enters a ball that is known to lead to one.
//
//   - A [Refiner] works on one state in float64: it iterates, refines by Newton's method, bounds the
//     gain, integrates the flow where iteration is too slow, and recognizes plateaus.
//   - A [Solver] takes many starts through batches of steps. It hands a few to a Refiner, and ends
//     the others early in the balls of attractors and of finished trajectories.
//
// Lengths are in units of the bandwidth 1/√β, and vectors in the units of the patterns.
package fixedpoint
