// Package distance evaluates the softmax average of a set of patterns, which is the map of a modern
// Hopfield network, and its derivatives. At the state x, pattern ξ has the logit
//
//	ℓ = β(depth − ½|x − ξ|²) + prior.
//
// There are two evaluators:
//
//   - A [Field] takes an explicit batch of queries through the tiled kernels of [kernel.Lanes],
//     in float32 where that is accurate enough. An [Index] lets it skip patterns of negligible
//     weight, and in up to three dimensions a grid replaces dense regions.
//   - A [State] evaluates one point in float64, relative to a nearby pattern, with a bound on the
//     error. It is accurate at any scale, and its cost is proportional to the number of patterns
//     whose weight matters at the requested tolerance.
//
// Unless stated otherwise, lengths and tolerances are in units of the bandwidth 1/√β, and vectors
// are in the units of the patterns and padded with zeros to [Set.Stride] entries.
package distance
