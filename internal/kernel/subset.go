package kernel

const (
	// TileSize is the number of masks that [SubsetSums.Sum] takes at once.
	TileSize = 64

	// SubsetLimit is the largest magnitude of an element in [SubsetSums.Set].
	SubsetLimit = 2047

	// subsetBlockSize is the number of bytes of a mask whose sums fit the kernel's 16-bit lanes.
	subsetBlockSize = 256
)

// A subsetTable holds the sums of the 16 subsets of four elements, in a layout of the kernel's choice.
type subsetTable = [16]int16

type subsetKernels struct {
	build func(tables []subsetTable, x []int16)
	sum   func(dst *[TileSize]int32, tables []subsetTable, tile []uint8) // It adds to dst.
}

var subsetsGo = subsetKernels{buildSubsetTablesGo, sumSubsetsGo}

// SubsetSums sums the elements that masks select by the method of the Four Russians: one table
// lookup replaces four additions, and a vector instruction looks up many masks.
type SubsetSums struct {
	tiles  []uint8 // For each TileSize masks and each 8 elements, a byte of every mask.
	tables []subsetTable
}

// NewSubsetSums returns the space for maskCount masks of n elements, a multiple of MaskBlock.
func NewSubsetSums(maskCount, n int) *SubsetSums {
	return &SubsetSums{make([]uint8, (maskCount+TileSize-1)/TileSize*TileSize*n/8), make([]subsetTable, n/4)}
}

// SetMask stores mask number i.
func (s *SubsetSums) SetMask(i int, mask []uint64) {
	tile, permutation := s.tiles[i/TileSize*TileSize*8*len(mask)+i%TileSize:], active.masked.lanePermutation
	for w, word := range mask {
		var lanes uint64
		for b := range permutation {
			lanes |= permutation[b][uint8(word)]
			word >>= 8
		}
		column := tile[8*w*TileSize:][:7*TileSize+1]
		for b := 0; b < len(column); b += TileSize {
			column[b], lanes = uint8(lanes), lanes>>8
		}
	}
}

// newLanePermutation returns, for each value of each byte of a word, its bits in the order of the lanes.
func newLanePermutation(lanes [64]uint8) *[8][256]uint64 {
	var permutation [8][256]uint64
	for bit, lane := range lanes {
		for value := range 256 {
			permutation[bit/8][value] |= uint64(value) >> (bit % 8) & 1 << lane
		}
	}
	return &permutation
}

// Set stores the elements, in the order of [Lane].
func (s *SubsetSums) Set(x []int16) { active.masked.subsets.build(s.tables, x[:4*len(s.tables)]) }

// Sum stores the sums of the masks from first on, a multiple of TileSize. There must be at most 2²⁰ elements.
func (s *SubsetSums) Sum(dst *[TileSize]int32, first int) {
	clear(dst[:])
	byteCount := len(s.tables) / 2
	for from := 0; from < byteCount; from += subsetBlockSize {
		to := min(from+subsetBlockSize, byteCount)
		active.masked.subsets.sum(dst, s.tables[2*from:2*to], s.tiles[first*byteCount:][from*TileSize:to*TileSize])
	}
}

// AddElement adds value to the sums of those masks from first on that select element i.
func (s *SubsetSums) AddElement(dst *[TileSize]int32, first, i int, value int32) {
	lane := Lane(i)
	bit := uint8(1) << (lane % 8)
	for j, mask := range (*[TileSize]uint8)(s.tiles[first*len(s.tables)/2+lane/8*TileSize:]) {
		dst[j] += value & (-int32(mask&bit) >> 31)
	}
}

func buildSubsetTablesGo(tables []subsetTable, x []int16) {
	for i := range tables {
		p, q, r, s := x[4*i], x[4*i+1], x[4*i+2], x[4*i+3]
		pq, rs := p+q, r+s
		tables[i] = subsetTable{0, p, q, pq, r, r + p, r + q, r + pq, s, s + p, s + q, s + pq, rs, rs + p, rs + q, rs + pq}
	}
}

func sumSubsetsGo(dst *[TileSize]int32, tables []subsetTable, tile []uint8) {
	for ; len(tables) > 0; tables, tile = tables[4:], tile[2*TileSize:] {
		t, masks := (*[4]subsetTable)(tables), (*[2 * TileSize]uint8)(tile)
		for i := range dst {
			a, b := masks[i], masks[TileSize+i]
			dst[i] += int32(t[0][a&15]) + int32(t[1][a>>4]) + int32(t[2][b&15]) + int32(t[3][b>>4])
		}
	}
}
