package assocmem

import "errors"

// Every failure of a problem wraps one of these values, or the error of a cancelled
// context. Test for them with [errors.Is].
var (
	// ErrInput reports a value outside the problem's domain, or a malformed file.
	ErrInput = errors.New("invalid input")

	// ErrNoSolution reports that the branch asked for does not exist at these parameters.
	// It is an answer, not a numerical failure: a memory past its capacity gives it.
	ErrNoSolution = errors.New("no solution")

	// ErrNotConverged reports that a solution may exist but was not found to the stated accuracy.
	ErrNotConverged = errors.New("not converged")

	// ErrTooLarge reports a problem past a stated limit on time or memory.
	ErrTooLarge = errors.New("too large")
)
