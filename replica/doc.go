// Package replica solves the equations of the replica method: for the p-spin glass, for the
// perceptron, and for a model of your own.
//
// Averaging over quenched disorder leaves a few order parameters, such as the overlap q between two
// replicas of a system. They make the pressure A = (1/N) E ln Z stationary, which gives
// self-consistency equations like
//
//	q = E tanh²(sz),    s² = p q^(p−1)/(2T²),
//
// with z standard normal. Such equations have several solutions, and the simplest ansatz, that all
// pairs of replicas are alike, may be wrong. So an answer here says which solution it is, and whether it can be trusted.
//
// # The p-spin glass
//
// The random energies of Derrida's glass have the covariance N qᵖ/2; p = 2 is the
// Sherrington–Kirkpatrick model. Three problems describe it:
//
//   - [PSpinRS] assumes replica symmetry, and gives every root of the equation above.
//   - [PSpin1RSB] breaks the symmetry once, and counts the pure states.
//   - [Parisi] breaks it as often as needed, at any T ≥ 0. It also takes a field, a mixture of
//     orders and spherical spins, whose critical temperatures [MixtureTransitions] gives.
//
// [Transitions] says which one is needed. For p ≥ 3, on cooling:
//
//	T > Dynamic             one state, q = 0         PSpinRS is exact
//	Kauzmann < T < Dynamic  exp NΣ pure states       PSpinRS still has the right pressure
//	Gardner < T < Kauzmann  a few of them dominate   PSpin1RSB is exact
//	T < Gardner             a hierarchy of states    Parisi
//
// For p = 2 all three temperatures are 1. The replica-symmetric equation has two more of its own, at
// which roots with q > 0 appear and take over. "Non-linear PDEs approach to statistical mechanics of
// Dense Associative Memories" finds the first where the profile of a Burgers equation folds.
// For p ≥ 3 both lie below the Kauzmann temperature, so neither is a transition of the model.
// [PSpinRS.Law] hands that equation to package burgers, to solve at any time and place.
//
// # The perceptron
//
// [Perceptron] gives the volume of the weights that store random patterns with a margin, and the
// capacity at which it vanishes, for spherical or Ising weights. Package [github.com/assocmem/assocmem/replica/deep] stacks
// perceptrons in layers.
//
// # Your own equations
//
// Write them as x = Map(x, param), with the Gaussian averages of package [quad]. [Equations] finds
// the solution that iteration would, to full precision and with its stability. [Continuation]
// follows it as the parameter changes, and locates the transitions:
//
//	Curve.Folds         the solution turns back: a spinodal or a capacity
//	Curve.BranchPoints  another solution branches off: a continuous transition
//	Curve.Crossings     two free energies cross: a first-order transition
//
// The example of [Continuation] finds the capacity of the Hopfield model in this way. Three more problems extend it:
//
//   - [Zeros] locates where an observable vanishes along a curve, such as the replicon or the entropy.
//   - [FoldContinuation] follows a fold in a second parameter, which gives a capacity line.
//   - [Newton] solves F(x) = 0, for conditions from which iteration diverges.
//   - [Recursion] evaluates Parisi's recursion for any last function, to break replica symmetry.
//
// All work best when Map is smooth, accurate to rounding, and NaN outside its domain.
// They use only the Map, and do not check whether replica symmetry holds for it.
package replica
