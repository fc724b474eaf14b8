// Package dam solves dense associative memories: networks of N neurons σ = ±1 that store K random
// patterns ξ in couplings between p neurons at a time. The case p = 2 is Hopfield's model.
//
// It follows "Non-linear PDEs approach to statistical mechanics of Dense Associative Memories" by
// Agliari, Fachechi and Marullo, called the paper below. Package dam/sim simulates finite networks.
//
// # High storage
//
// Such a network holds of order Nᵖ⁻¹ patterns. As N → ∞ it has two parameters, the temperature T
// and the load
//
//	α = p! K/(2Nᵖ⁻¹),
//
// which [Network] converts to and from K. (The paper's α = K/Nᵖ⁻¹ lacks a factor p!/2.) The pattern
// being recalled gives each neuron a field (p/2) mᵖ⁻¹, where m is its overlap with the network.
// All the others add Gaussian noise of a variance σ² that grows with α. Under replica symmetry
//
//	m = E tanh X,    q = E tanh² X,    X = [(p/2) mᵖ⁻¹ + σz]/T,
//
// with z standard normal, and q the overlap between two replicas. There are three kinds of solution:
//
//	Retrieval    m > 0, q > 0    the pattern is recalled
//	Glass        m = 0, q > 0    the network is frozen, but not on a pattern
//	Ergodic      m = 0, q = 0    it is not frozen at all
//
// Four problems answer the usual questions, for every p from 2 to 1000 and every T ≥ 0:
//
//   - [Memory] gives the state on one branch, with its free energy, entropy and stability.
//   - [Boundaries] gives the capacity at one temperature, and the other phase lines there.
//   - [Lines] gives the whole of each line, to plot.
//   - [PhaseDiagram] gives the phase and the state in every cell of a grid, as in the paper's Fig. 2.
//
// Each has a field of type [Indices]. The default, [Distinct], is the network that the paper's
// equations describe. The energy −Σ m_μᵖ of machine learning has [Repeated] indices, and a lower capacity.
//
// # Learning rules
//
// Each of the four also takes a [Rule] other than Hebb's, which package dam/sim takes too:
//
//   - [Dreaming], [PseudoInverse] and [Spectral] decorrelate the patterns, for p = 2.
//   - [Biased] stores patterns with a nonzero mean, at free or fixed activity, for p = 2.
//   - [Examples] learns from noisy examples, with or without supervision.
//   - [Diluted], [Clipped] and, for p = 2, [Noisy] have missing, binary or noisy synapses.
//
// A rule of your own needs only its terms in the equations, a [Theory], and its finite [Couplings].
//
// # Dynamics
//
// [Dynamics] follows m(t) from a cue under synchronous updates, for patterns or for a sequence of them.
// [CriticalCue] gives the edge of the basin of attraction, and [SequenceCapacity] the capacity for sequences.
//
// # When replica symmetry fails
//
// A solution of these equations need not be the equilibrium, and State.Trusted says whether it is.
// Retrieval is unstable below the de Almeida–Thouless line, which includes T = 0 and the part of
// the capacity line that bends back toward it. With distinct indices the glass branch is unstable
// too, and for p ≥ 3 the ergodic state is locally stable everywhere; but the network freezes
// at the Kauzmann line, well above the temperature at which the glass branch appears.
//
// [OneStep] and [OneStepBoundaries] recompute the states, the capacity and the line of global stability
// with one step of replica symmetry breaking. At a low T one step is unstable too: [Parisi] and
// [ParisiCapacity] take as many steps as needed.
//
// # Low storage
//
// With a fixed number of patterns there is no noise, and several can be recalled at once.
// [Mixture] and [MixtureTransitions] give those states and their stability as N → ∞, and
// [FiniteStorage] is exact at finite N. Note the units, which each of these types states: the
// paper's low-storage energy has no factor ½, which doubles every temperature.
//
// # The equations as flows
//
// The paper reads the inverse temperature as a time and external fields as space. The order parameters
// then obey equations of Burgers type, which [LowStorage] and [HighStorage] solve at any point.
package dam
