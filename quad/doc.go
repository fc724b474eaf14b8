// Package quad computes averages over a Gaussian variable,
//
//	E f(X) = ∫ f(Mean + Std·z) φ(z) dz,    φ(z) = exp(−z²/2)/√(2π).
//
// In a mean-field theory with disorder, X is the field that the rest of the system exerts on one
// spin, and the self-consistency equations are made of such averages. Both Mean and Std grow as 1/T,
// so at low temperature tanh X is a step and sech² X a spike, which fall between the nodes of a
// Gauss–Hermite rule. Nothing here has that weakness, and nothing asks for a node count.
//
//   - [Field] gives the averages of tanh, tanh², sech², sech⁴, tanh·sech² and ln 2cosh all at once,
//     at the cost of a few exponentials. Use it whenever the spins are ±1.
//   - [Average] takes any function, and returns an error estimate with the value.
//   - [Rule] takes a smooth function in about a hundred evaluations, for nested averages.
//   - [Tail], [LogTail] and [Mills] are the closed forms that averages of steps lead to,
//     as at T = 0 and in perceptrons. They keep their relative accuracy far into the tail.
package quad
