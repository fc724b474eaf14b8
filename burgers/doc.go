// Package burgers solves conservation laws by their characteristics, and the mean-field models
// whose order parameters obey them.
//
// # Characteristics and shocks
//
// A scalar conservation law, [Law], is
//
//	∂ₜu + ∂ₓf(u) = 0,    u(0, x) = u₀(x).
//
// The value u₀(y) travels from its foot y along a straight characteristic, x = y + t f′(u₀(y)).
// Where the speed decreases with y the profile steepens, until its gradient becomes
// infinite: the [Catastrophe]. After that several characteristics reach one point. The entropy
// solution, which is the limit of a vanishing viscosity, keeps one of them and jumps from one
// to another across a [Shock].
//
// The integral A = ∫ u dx obeys the Hamilton–Jacobi equation ∂ₜA + f(∂ₓA) = 0, and is continuous
// across a shock. In that form the theory carries over to several dimensions: see [System].
//
// # Phase transitions as shocks
//
// Give N spins the weight exp N(x·m − t·mᵖ), where m is their mean. Then A = (ln Z)/N is the
// pressure, and the magnetization u = ∂ₓA solves a member of the Burgers hierarchy,
//
//	∂ₜu + ∂ₓ(∂ₓ/N + u)ᵖ⁻¹ u = 0,    u(0, x) = tanh x,
//
// in which 1/N is the viscosity and Z is the Cole–Hopf potential. The [Ferromagnet] at temperature T
// lies at t = −1/T. As N → ∞ the equation becomes a [Law] with f = uᵖ, and
//
//	characteristics            are    solutions of the self-consistency equation,
//	the entropy solution       is     the equilibrium state,
//	the gradient catastrophe   is     the critical point,
//	a fold of the profile      is     a spinodal,
//	the shock's path           is     the line of first-order transitions.
//
// [Transitions] gives the last three temperatures. The replica-symmetric p-spin glass is a Law too,
// with f = −uᵖ/2 and t = 1/T²; its entropy solution has the smallest pressure, not the largest.
//
// The equations are (15), (16) and (44) in Agliari, Fachechi and Marullo, "Non-linear PDEs approach
// to statistical mechanics of Dense Associative Memories".
package burgers
