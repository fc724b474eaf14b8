//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

var maskedAVX2 = maskedKernels{
	powerSums: [3]powerSummer{maskedPowerSum1AVX2, maskedPowerSum2AVX2, maskedPowerSum3AVX2},
	add:       [3]maskedAdder{maskedAdd1AVX2, maskedAdd2AVX2, maskedAdd3AVX2},
	sum:       maskedSumAVX2,
	maxAbs:    maxAbsInt16AVX2,
	lanes:     interleave(4),
	setupCost: 0.2,

	lanePermutation: newLanePermutation(interleave(4)),
	rows:            rowKernels{addRows8AVX2, addRows16AVX2, countDifferencesAVX2},
	subsets:         subsetKernels{buildSubsetTablesAVX2, sumSubsetsAVX2},
	bytes:           byteKernels{maskedByteSumsAVX2, maskedByteAddAVX2, maxByteAVX2, true},
}

// maskedAVX512 falls back to AVX2 for the first AVX-512 processors, which lack the integer dot product.
func maskedAVX512() maskedKernels {
	if !cpu.X86.HasAVX512BW || !cpu.X86.HasAVX512VNNI {
		return maskedAVX2
	}
	return maskedKernels{
		powerSums: [3]powerSummer{maskedPowerSum1AVX512, maskedPowerSum2AVX512, maskedPowerSum3AVX512},
		add:       [3]maskedAdder{maskedAdd1AVX512, maskedAdd2AVX512, maskedAdd3AVX512},
		sum:       maskedSumAVX512,
		maxAbs:    maxAbsInt16AVX512,
		lanes:     interleave(1),
		setupCost: 0.4,

		lanePermutation: newLanePermutation(interleave(1)),
		rows:            maskedAVX2.rows,
		subsets:         maskedAVX2.subsets,
		bytes:           byteKernels{maskedByteSumsAVX2, maskedByteAddAVX2, maxByteAVX2, false}, // The dot product is as fast.
	}
}
