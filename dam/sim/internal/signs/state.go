package signs

import (
	"context"
	"math/bits"

	"github.com/assocmem/assocmem/dam/sim/internal/poll"
	"github.com/assocmem/assocmem/dam/sim/internal/stream"
)

// Corrupt flips count distinct entries of state. With the same key, a larger count flips a superset.
func Corrupt[S int8 | float64](ctx context.Context, state []S, count int, key stream.Key) error {
	if count == 0 {
		return nil
	}
	// A partial Fisher–Yates shuffle, in which position i holds the index i + offsets[i].
	random, offsets := key.NewRand(), make([]int32, len(state))
	return poll.For(ctx, count, 1, func(i int) {
		j := i + random.IntN(len(state)-i)
		state[j+int(offsets[j])] *= -1
		offsets[j] = offsets[i] + int32(i-j)
	})
}

// Dot returns the scalar product of two states.
func Dot(x, y []int8) int {
	// The bytes of +1 and −1 differ in seven bits, so a word compares eight entries.
	whole, differingBits := len(x)&^7, 0
	for i := 0; i < whole; i += 8 {
		differingBits += bits.OnesCount64(loadWord(x[i:]) ^ loadWord(y[i:]))
	}
	product := whole - 2*differingBits/7
	for i := whole; i < len(x); i++ {
		product += int(x[i] * y[i])
	}
	return product
}

// loadWord returns the bytes of the first eight entries. It compiles to one load.
func loadWord(x []int8) uint64 {
	_ = x[7]
	return uint64(uint8(x[0])) | uint64(uint8(x[1]))<<8 | uint64(uint8(x[2]))<<16 | uint64(uint8(x[3]))<<24 |
		uint64(uint8(x[4]))<<32 | uint64(uint8(x[5]))<<40 | uint64(uint8(x[6]))<<48 | uint64(uint8(x[7]))<<56
}

// ToFloats converts a state.
func ToFloats(spins []int8) []float64 {
	state := make([]float64, len(spins))
	for i, spin := range spins {
		state[i] = float64(spin)
	}
	return state
}

// Sum returns the sum of a state.
func Sum(spins []int8) (total int) {
	for _, spin := range spins {
		total += int(spin)
	}
	return total
}

// Exchange flips count entries of each sign. With the same key, a larger count flips a superset.
func Exchange(spins []int8, count int, key stream.Key) {
	remaining := [2]int{count, count}
	for _, i := range key.NewRand().Perm(len(spins)) {
		if sign := (spins[i] + 1) / 2; remaining[sign] > 0 {
			remaining[sign], spins[i] = remaining[sign]-1, -spins[i]
		}
	}
}
