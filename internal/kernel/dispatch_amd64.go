//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

func accelerated() (sets []instructionSet) {
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		sets = append(sets, instructionSet{
			name:    "AVX-512",
			windows: windowsAVX2,
			sum:     sumAVX512, max: maxAVX512, maxAbs: maxAbsAVX512, dot: dotAVX512,
			affine: affineAVX512, axpby: axpbyAVX512, product: productAVX512, prune: pruneAVX512,
			narrow: narrowAVX512, widen: widenAVX512,
			exp: expAVX512, log: logAVX512, filter: filterAVX512, clamp: clampAVX512, sqrt: sqrtAVX512,
			chebyshev: chebyshevAVX512, hinge: hingeAVX512, hingeChange: hingeChangeAVX512,
			tiles64:   []tiler[float64]{{8, narrowTile64AVX512}, {32, tile64AVX512}},
			tiles32:   []tiler[float32]{{64, tile32AVX512}},
			lanes32:   Lanes[float32]{32, laneLogits32AVX512, laneSelect32AVX512, laneExp32AVX512, laneAccumulate32AVX512, laneMultiply32AVX512},
			lanes64:   Lanes[float64]{16, laneLogits64AVX512, laneSelect64AVX512, laneExp64AVX512, laneAccumulate64AVX512, laneMultiply64AVX512},
			indexed32: indexedKernels[float32]{projectRows32AVX2, sumRows32AVX2},
			indexed64: indexedKernels[float64]{projectRows64AVX2, sumRows64AVX2},
			masked:    maskedAVX512(),
		})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, instructionSet{
			name:    "AVX2",
			windows: windowsAVX2,
			sum:     sumAVX2, max: maxAVX2, maxAbs: maxAbsAVX2, dot: dotAVX2,
			affine: affineAVX2, axpby: axpbyAVX2, product: productAVX2, prune: pruneAVX2,
			narrow: narrowAVX2, widen: widenAVX2,
			exp: expAVX2, log: logAVX2, filter: filterAVX2, clamp: clampAVX2, sqrt: sqrtAVX2,
			chebyshev: chebyshevAVX2, hinge: hingeAVX2, hingeChange: hingeChangeAVX2,
			tiles64:   []tiler[float64]{{8, tile64AVX2}},
			tiles32:   []tiler[float32]{{16, tile32AVX2}},
			lanes32:   Lanes[float32]{16, laneLogits32AVX2, laneSelect32AVX2, laneExp32AVX2, laneAccumulate32AVX2, laneMultiply32AVX2},
			lanes64:   Lanes[float64]{8, laneLogits64AVX2, laneSelect64AVX2, laneExp64AVX2, laneAccumulate64AVX2, laneMultiply64AVX2},
			indexed32: indexedKernels[float32]{projectRows32AVX2, sumRows32AVX2},
			indexed64: indexedKernels[float64]{projectRows64AVX2, sumRows64AVX2},
			masked:    maskedAVX2,
		})
	}
	return sets
}

var windowsAVX2 = windowKernels{addWindowsAVX2, addSignsAVX2, dotWindowsAVX2, sampleSignsAVX2}
