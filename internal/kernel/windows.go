package kernel

import "unsafe"

// WindowBlock divides the length, which is positive, of the vector in the functions of this file.
// A window is the part of a pool that starts at an offset and has that length. Offsets are not checked.
const WindowBlock = 64

// windowKernels holds one implementation of those functions.
type windowKernels struct {
	addWindows  func(dst []float32, pool *float32, offsets []int, weights *float32)
	addSigns    func(dst []float32, pool *uint64, offsets []int, weights *float32)
	dotWindows  func(dots *[4]float32, x []float32, pool *float32, offsets *[4]int)
	sampleSigns func(bits *uint64, x []float32, gain float32, thresholds *float32)
}

var portableWindows = windowKernels{addWindowsGo, addSignsGo, dotWindowsGo, sampleSignsGo}

// AddWindows adds Σ weights[k]·pool[offsets[k] + i] to dst[i].
func AddWindows(dst, pool []float32, offsets []int, weights []float32) {
	if len(offsets) > 0 {
		active.windows.addWindows(dst, &pool[0], offsets, &weights[:len(offsets)][0])
	}
}

// AddSigns is [AddWindows] for a pool of bits, each of which stands for +1 if set and −1 if not. Offsets count words.
func AddSigns(dst []float32, pool []uint64, offsets []int, weights []float32) {
	if len(offsets) > 0 {
		active.windows.addSigns(dst, &pool[0], offsets, &weights[:len(offsets)][0])
	}
}

// DotWindows adds Σ x[i]·pool[offsets[k] + i], summed in single precision, to dots[k]. It overwrites scratch.
func DotWindows(dots []float64, x, pool []float32, offsets []int, scratch *DotScratch) {
	for k := 0; k < len(offsets); k += 4 {
		count := copy(scratch.offsets[:], offsets[k:])
		clear(scratch.offsets[count:])
		active.windows.dotWindows(&scratch.dots, x, &pool[0], &scratch.offsets)
		for i, dot := range scratch.dots[:count] {
			dots[k+i] += float64(dot)
		}
	}
}

// DotScratch is the working space of [DotWindows].
type DotScratch struct {
	dots    [4]float32
	offsets [4]int
}

// SampleSigns replaces x by tanh(gain·x), to within 3e-7 and exactly ±1 in saturation, and sets each
// bit if the result exceeds its threshold. The gain must be finite.
func SampleSigns(bits []uint64, x []float32, gain float32, thresholds []float32) {
	active.windows.sampleSigns(&bits[:len(x)/64][0], x, gain/4, &thresholds[:len(x)][0])
}

// signTable holds ±1 for the bits of each byte. The assembly reads it too.
var signTable = func() (table [256][8]float32) {
	for b := range table {
		for i := range table[b] {
			table[b][i] = float32(b>>i&1*2 - 1)
		}
	}
	return table
}()

// sliceWindow returns length elements from an offset.
func sliceWindow[T any](pool *T, offset, length int) []T {
	return unsafe.Slice(pool, offset+length)[offset:]
}

func addWindowsGo(dst []float32, pool *float32, offsets []int, weights *float32) {
	for k, weight := range unsafe.Slice(weights, len(offsets)) {
		for i, x := range sliceWindow(pool, offsets[k], len(dst))[:len(dst)] {
			dst[i] += weight * x
		}
	}
}

func addSignsGo(dst []float32, pool *uint64, offsets []int, weights *float32) {
	for k, weight := range unsafe.Slice(weights, len(offsets)) {
		for w, word := range sliceWindow(pool, offsets[k], len(dst)/64) {
			for b := range 8 {
				block, signs := (*[8]float32)(dst[64*w+8*b:]), &signTable[uint8(word>>(8*b))]
				for i, sign := range signs {
					block[i] += weight * sign
				}
			}
		}
	}
}

func dotWindowsGo(dots *[4]float32, x []float32, pool *float32, offsets *[4]int) {
	n := len(x)
	a, b, c, d := sliceWindow(pool, offsets[0], n)[:n], sliceWindow(pool, offsets[1], n)[:n], sliceWindow(pool, offsets[2], n)[:n], sliceWindow(pool, offsets[3], n)[:n]
	var dotA, dotB, dotC, dotD float32
	for i, v := range x {
		dotA, dotB, dotC, dotD = dotA+v*a[i], dotB+v*b[i], dotC+v*c[i], dotD+v*d[i]
	}
	*dots = [4]float32{dotA, dotB, dotC, dotD}
}

// sampleSignsGo computes tanh 4y = (a⁴ − b⁴)/(a⁴ + b⁴), where a/b is the [5/5] Padé approximant of exp 2y.
func sampleSignsGo(bits *uint64, x []float32, gain float32, thresholds *float32) {
	words := unsafe.Slice(bits, len(x)/64)
	clear(words)
	for i, threshold := range unsafe.Slice(thresholds, len(x)) {
		y := min(max(gain*x[i], -3), 3)
		square := y * y
		odd, even := y*((square+105)*square+945), (15*square+420)*square+945
		a, b := (even+odd)*(even+odd), (even-odd)*(even-odd)
		a, b = float32(a*a), float32(b*b) // The conversions prevent fusing, which would break the saturation.
		x[i] = (a - b) / (a + b)
		var bit uint64
		if x[i] > threshold {
			bit = 1
		}
		words[i/64] |= bit << (i % 64)
	}
}
