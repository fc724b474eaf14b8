package chain

import (
	"math"
	"slices"

	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

const (
	// cacheSize is the number of states whose estimates a cachedField retains.
	cacheSize = 128

	// A state gets an entry once it has lasted for 1/maxFlipsPerSweep of a sweep. Where flips are more
	// frequent than that, states do not recur.
	maxFlipsPerSweep = 6
)

// cachedField retains the estimates of recent states. In a small network at a low temperature the
// same few neurons flip back and forth, so most states recur.
type cachedField struct {
	Field
	spins   []int8
	hash    uint64 // The exclusive or of a random word for each neuron that has flipped (Zobrist hashing).
	pending []int  // The neurons at which the inner field differs. It follows only when an estimate is missing.

	entries       [cacheSize]cacheEntry // Indexed by the hash.
	current       *cacheEntry           // The entry of the state, or nil.
	estimateCount int                   // Since the last flip.
}

type cacheEntry struct {
	hash       uint64
	spins      []int8
	costs      []float64 // NaN until estimated.
	errorBound float64
}

// NewCachedField returns a field that tracks spins, from one that tracks a copy of them. An entry
// takes a few passes over the state, so an estimate must cost more than that.
func NewCachedField(inner Field, spins []int8) Field { return &cachedField{Field: inner, spins: spins} }

func (f *cachedField) synchronize() {
	if len(f.pending) > 0 {
		f.Field.Flip(f.pending)
		f.pending = f.pending[:0]
	}
}

func (f *cachedField) Flip(neurons []int) {
	for _, i := range neurons {
		f.spins[i], f.hash = -f.spins[i], f.hash^uint64(stream.Key(0).Child(i))
		if index := slices.Index(f.pending, i); index >= 0 {
			f.pending = slices.Delete(f.pending, index, index+1)
			continue
		}
		f.pending = append(f.pending, i)
		if len(f.pending) == MaxBatch {
			f.synchronize()
		}
	}
	f.current, f.estimateCount = nil, 0
	if entry := &f.entries[f.hash%cacheSize]; entry.hash == f.hash && slices.Equal(entry.spins, f.spins) {
		f.current = entry
	}
}

func (f *cachedField) Estimate(costs []float64, first int) {
	if f.current != nil && !slices.ContainsFunc(f.current.costs[first:][:len(costs)], math.IsNaN) {
		copy(costs, f.current.costs[first:])
		return
	}
	f.synchronize()
	f.Field.Estimate(costs, first)
	f.estimateCount += len(costs)
	if f.current == nil && f.estimateCount*maxFlipsPerSweep >= len(f.spins) {
		f.createEntry()
	}
	if f.current != nil {
		copy(f.current.costs[first:], costs)
	}
}

func (f *cachedField) createEntry() {
	entry := &f.entries[f.hash%cacheSize]
	entry.hash, entry.spins, entry.costs = f.hash, append(entry.spins[:0], f.spins...), slices.Grow(entry.costs[:0], len(f.spins))
	for range f.spins {
		entry.costs = append(entry.costs, math.NaN())
	}
	entry.errorBound, _ = f.Field.Bounds(0)
	f.current = entry
}

// Bounds invalidates all estimates at a flip if the inner field, which knows the drift, is in another state.
func (f *cachedField) Bounds(flipCount int) (errorBound, driftPerFlip float64) {
	if f.current != nil && len(f.pending) > 0 {
		return f.current.errorBound, math.MaxFloat64
	}
	f.synchronize()
	return f.Field.Bounds(flipCount)
}

func (f *cachedField) ExactCost(i int) float64 {
	f.synchronize()
	return f.Field.ExactCost(i)
}

func (f *cachedField) Energy() float64 {
	f.synchronize()
	return f.Field.Energy()
}

func (f *cachedField) SetTemperature(t float64) {
	f.Field.SetTemperature(t)
	for i := range f.entries {
		f.entries[i].spins = f.entries[i].spins[:0]
	}
	f.current = nil
}
