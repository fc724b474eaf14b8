// Package stream derives independent streams of random numbers from one seed, so that no result
// depends on the order in which work is done. Stored records depend on every bit that it returns.
package stream

import "math/rand/v2"

// A Key identifies a stream. It is also the state of a SplitMix64 generator.
type Key uint64

// increment is that of SplitMix64: 2⁶⁴ divided by the golden ratio.
const increment = 0x9e3779b97f4a7c15

// Child derives the key of substream i.
func (k Key) Child(i int) Key { return k.Hash(uint64(i)).mix() }

// Hash returns the digest k extended by one word.
func (k Key) Hash(word uint64) Key { return (k + increment).mix() ^ Key(word) }

// Uint64 advances the generator and returns its output.
func (k *Key) Uint64() uint64 {
	*k += increment
	return uint64(k.mix())
}

// NextByte advances the generator and returns the leading byte of its output.
func (k *Key) NextByte() uint8 {
	*k += increment
	return uint8(k.mixLeadingBits() >> 56)
}

// mix is the output function of SplitMix64.
func (k Key) mix() Key {
	k = k.mixLeadingBits()
	return k ^ k>>31
}

// mixLeadingBits is mix without its last step, which leaves the leading 31 bits unchanged.
func (k Key) mixLeadingBits() Key {
	k = (k ^ k>>30) * 0xbf58476d1ce4e5b9
	return (k ^ k>>27) * 0x94d049bb133111eb
}

// NewRand returns a generator for distributions other than that of uniform bits.
func (k Key) NewRand() *rand.Rand { return rand.New(rand.NewPCG(k.Uint64(), k.Uint64())) }

// ComputeChecksum returns a sum of the values with fixed pseudorandom weights. Unlike a hash, it
// changes little with their rounding errors.
func ComputeChecksum(values []float64) (sum float64) {
	var key Key
	for _, x := range values {
		sum += x * (float64(key.Uint64()>>11) * 0x1p-53)
	}
	return sum
}
