// Package sim runs finite dense associative memories: it stores patterns, recalls them from
// corrupted cues, and measures by Monte Carlo what package dam predicts for N → ∞.
//
// # Networks
//
// A [Network] has N neurons σ_i = ±1 and stores K patterns ξ_μ of ±1: your own ([New], after [Signs]
// if they are not signs yet) or random ones ([Random]). Its [Model] gives the energy as a function of
// the overlaps m_μ = ξ_μ·σ/N, roughly
//
//	E = −(N/2) Σ_μ m_μᵖ    or    E = −Σ_μ exp(λ N m_μ).
//
// The steeper the function, the larger the capacity. A [Potential] is any other function of the
// overlap, a [dam.Rule] replaces the Hebb rule, and [FromCouplings] takes a matrix of couplings.
// A [Relaxation] runs a network from a cue, and reports whether it ended on a stored pattern, a
// spurious state or a cycle. Neurons are always updated by the energy difference of their flip, in
// the order of their indices or all at once.
//
// # Theory and simulation
//
// Five problems average over samples, on random patterns or your own, and give standard errors:
//
//   - [Recall]: the overlap with a pattern, and between two replicas, at one load and temperature;
//   - [Capacity]: the load at which the pattern is lost, extrapolated to N → ∞;
//   - [Basin]: the fraction of flipped neurons that a cue may have;
//   - [Dynamics]: the overlap and the energy after each step from a cue, also in a sequence memory;
//   - [Tempering]: the distribution P(q) in equilibrium, the glass phase included.
//
// The load that makes dam.Memory describe a network is not K/Nᵖ⁻¹ but
//
//	α = (p/2)(K − 1)/binom(N − 1, p − 1) → p! K/(2Nᵖ⁻¹),
//
// and a [Result] carries it. Give dam the same Indices and Rule too: for p ≥ 3, repeated indices make a
// noisier memory than distinct ones. Expect small networks to retrieve less well than the theory, and
// those near the capacity to lose the pattern in some samples.
//
// # Splitting a study
//
// Sample i depends only on Seed and i. So each task of a job array can run a range of samples and
// store its result as JSON:
//
//	study := sim.Recall{P: 3, N: 2048, K: 250_000, T: 0.4, Samples: 1000, Seed: 1}
//
//	task, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
//	part := study
//	part.First, part.Samples = 10*task, 10
//	result, err := part.Solve(ctx)
//	text, err := json.Marshal(result)
//	err = os.WriteFile(fmt.Sprintf("part-%d.json", task), text, 0o644)
//
// With Slurm, that program is started by
//
//	sbatch --array=0-99 --cpus-per-task=2 --wrap ./study
//
// Afterwards decode each file into a Result, and call study.Merge(parts...). That gives bit for bit
// what study.Solve would have. It refuses parts of another study or format version, parts that overlap
// and values that no run can yield, and names the samples of a task that is missing.
// The other studies split in the same way.
//
// # Accuracy
//
// The chain is the heat-bath one, with no approximation. With the Hebb rule and p ≤ 4 the sum over
// patterns in ΔE is an exact integer. For higher orders, the exponential memory and sizes at which that
// integer might overflow, it is a float64 with a bound on its rounding error. An update that the bound
// leaves undecided is repeated from integer counts of the overlaps: in big integers for order p, and
// for the exponential after equal terms have cancelled. So a tie at T = 0 is detected exactly, and
// recall works where exp(λN) overflows. Other couplings and potentials are evaluated in float64, and a
// ΔE within the rounding error, about 1e-12 of a typical one, is a tie.
//
// # Limits
//
// P is at most 64, N at most 2²⁴ and K at most 2²⁵. A network may take 4 GiB, and a problem uses fewer
// workers if theirs would take more together. Patterns take a little over one bit per entry, and the
// vectors of a rule 8 bytes. Couplings that must be stored one by one, as diluted or clipped ones,
// limit N to 20 000 at p = 2, 1470 at p = 3 and 330 at p = 4. A study has at most 2²⁴ measurements, and
// a run 10⁹ sweeps. Past these limits the error wraps [assocmem.ErrTooLarge].
package sim
