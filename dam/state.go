package dam

// State is a replica-symmetric solution. Energies, entropy and pressure are per neuron.
//
// At T = 0 the pressure, the conjugate overlap and the replicon are infinite, if α > 0, and the
// other fields are finite. The exception is the ergodic state, whose energy goes like −α/T.
type State struct {
	M float64 // Overlap m with the recalled pattern.
	Q float64 // Overlap q between two replicas.

	// Conjugate is the paper's p̄, the overlap of the variables that carry the other patterns:
	// α√g(q)/T for p ≥ 3, and αq/(T(1 − C)²) for p = 2.
	Conjugate float64

	Pressure   float64 // A = (1/N) E ln Z; larger is more favourable.
	FreeEnergy float64 // −T·A.
	Energy     float64 // Without the constant that a neuron's couplings to itself add.
	Entropy    float64 // Negative only where replica symmetry has failed.

	// Replicon is 1 where there is no noise, and negative below the de Almeida–Thouless line.
	Replicon float64

	// Trusted reports whether replica symmetry holds for this state: the replicon is not
	// negative and, if m = 0, the temperature is not below the Kauzmann line.
	Trusted bool

	Residual float64 // The largest error in the equations for m, q and the noise.
}
