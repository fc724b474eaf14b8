// Package assocmem is the root of a library for the statistical mechanics of associative
// memories. It holds only the error values that all its packages share, and this tour.
//
// # Which package answers which question
//
// Dense associative memories as N → ∞, in [github.com/assocmem/assocmem/dam]:
//   - Does a memory of order p recall its patterns at this load and temperature, and how well?
//   - What is its capacity, and its whole phase diagram? How do they change when replica symmetry
//     breaks, when indices repeat, or with only a few patterns?
//   - What changes with dreaming, biased patterns, learning from examples, or a learning rule of my own?
//   - How does the overlap evolve from a cue, and which cue is too weak?
//
// Finite ones, in [github.com/assocmem/assocmem/dam/sim]:
//   - Does a network of N neurons follow that theory? Does it recall my patterns from a corrupted cue?
//   - What happens with my own couplings or energy? What is P(q) in the glass phase?
//
// Modern Hopfield networks, in [github.com/assocmem/assocmem/mhn]:
//   - What are the fixed points of my data at this β? Where does this query converge?
//   - What does one step of attention return, also for a partly observed query?
//   - At which β is each attractor born, and what does it split from? Which clusters persist?
//   - At which noise level does a diffusion model of my data memorize each sample?
//   - How deep and wide are the basins, and how many random patterns fit?
//
// Their data, in [github.com/assocmem/assocmem/mhn/patterns]:
//   - How do I read this table, NumPy array or sparse matrix, or write one?
//   - How do I generate patterns with a given structure?
//
// Spin glasses and models of your own, in [github.com/assocmem/assocmem/replica]:
//   - What is the state of the SK model, or of a mixed p-spin glass with Ising or spherical spins,
//     with no, one or many steps of replica-symmetry breaking? What is the capacity of a perceptron?
//   - I have self-consistency equations x = Map(x). What is their solution, their whole branch,
//     their capacity line and their first-order transition? How do I break their replica symmetry?
//
// Deep networks, in [github.com/assocmem/assocmem/replica/deep]:
//   - Which layers of a perceptron network are ordered at this load, on random labels or a teacher's?
//
// Phase transitions as shocks, in [github.com/assocmem/assocmem/burgers]:
//   - Where do the characteristics of this conservation law cross, and how does the shock move?
//   - What does the p-spin ferromagnet do, at finite N and in the limit?
//
// Gaussian averages, in [github.com/assocmem/assocmem/quad]:
//   - What is E tanh(h + sz), or the average of my own function, to full precision at any s?
//
// # Problems and answers
//
// A problem is a struct whose fields carry the physics, and its Solve method returns the answer.
// Zero settings mean good defaults: no problem asks for a node count or a damping, and only your
// own equations need a starting point. Values are safe for concurrent use, and inputs are never changed.
//
// Quick problems have Solve(). Those whose cost you scale have Solve(ctx), which stops within about
// a tenth of a second of cancellation. Where the work can be shared they have a field Workers, 0 for
// all cores, and where it is long a callback Progress. Random problems take a Seed. On one machine,
// results are the same to the last bit for any number of workers.
//
// If a callback panics, the running tasks finish, and the panic is repeated with the same value on
// the caller's goroutine. With Workers: 1 it keeps its original stack trace.
//
// A nil error means that the equations hold, on the branch that was asked for. Answers carry their
// evidence: a residual or an error bound, their stability, and whether replica symmetry can be
// trusted. Otherwise the error wraps [ErrInput], [ErrNoSolution], [ErrNotConverged] or [ErrTooLarge].
// No answer is NaN, and only what truly diverges is infinite, such as the pressure at T = 0.
//
// The literature's normalisations differ by factors of 2 and p!, so each type's comment gives its own.
// Matrices are gonum's, and curves and grids can be passed to gonum/plot as they are.
// Every result type passes through encoding/json with all of its data; a bare matrix, as mhn.Attention
// returns, must be wrapped in a patterns.Set.
package assocmem
