package mhn

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/jsoncodec"
	"github.com/assocmem/assocmem/mhn/internal/hierarchy"
)

// The functions of a Continuum are stored as piecewise polynomials on equispaced nodes.
const (
	panelDegree = 4
	// panelTolerance is the relative interpolation error, a tenth of what Solve allows in monotonicity.
	panelTolerance = 1e-13
	// minPanelWidth keeps the nodes of a panel distinct near s = 1.
	minPanelWidth = 0x1p-48
	// maxStoredLayers limits the JSON to about 30 MB.
	maxStoredLayers = 1 << 18
)

// storedSelection is the JSON form of a [Selection].
type storedSelection struct {
	Selection
	Layers layerTable
	Sheets [][2]int // the range [first, last) in the grid of each sheet
}

// A layerTable holds the layers at increasing depths: those of the grid, and more where the functions
// are not smooth. Panel i consists of the layers from i·panelDegree to (i+1)·panelDegree.
type layerTable []hierarchy.Layer

// MarshalJSON implements [encoding/json.Marshaler]. In place of the functions of the [Continuum] it
// writes "Layers", a table from which they are interpolated to about 1e-13.
func (s Selection) MarshalJSON() ([]byte, error) {
	stored := storedSelection{Selection: s}
	for _, sheet := range s.sheets {
		first := int(sheet[0].Depth * hierarchy.CellCount)
		stored.Sheets = append(stored.Sheets, [2]int{first, first + len(sheet)})
	}
	for i := 0; i+panelDegree < len(s.grid); i += panelDegree {
		if err := stored.appendPanel(s.grid[i : i+panelDegree+1]); err != nil {
			return nil, err
		}
	}
	if s.grid != nil {
		stored.Layers = append(stored.Layers, s.grid[hierarchy.CellCount])
	}
	return jsoncodec.Marshal(stored)
}

// appendPanel appends all but the last layer of panel, bisected until it meets panelTolerance.
func (s *storedSelection) appendPanel(panel layerTable) error {
	if len(s.Layers) > maxStoredLayers {
		return fmt.Errorf("mhn: LogSize or Overlap is too irregular to tabulate in %d layers: %w", maxStoredLayers, assocmem.ErrTooLarge)
	}
	isClose := func(a, b float64) bool { return math.Abs(a-b) <= panelTolerance*(1+math.Abs(a)) }
	refined, accurate := layerTable{panel[0]}, true
	for i, next := range panel[1:] {
		midpoint, err := s.Layer((panel[i].Depth + next.Depth) / 2)
		if err != nil {
			return err
		}
		logSize, overlap := panel.interpolate(midpoint.Depth)
		accurate = accurate && isClose(midpoint.LogSize, logSize) && isClose(midpoint.Overlap, overlap)
		refined = append(refined, hierarchy.Layer(midpoint), next)
	}
	if accurate || panel[panelDegree].Depth-panel[0].Depth <= minPanelWidth {
		s.Layers = append(s.Layers, panel[:panelDegree]...)
		return nil
	}
	if err := s.appendPanel(refined[:panelDegree+1]); err != nil {
		return err
	}
	return s.appendPanel(refined[panelDegree:])
}

// interpolate evaluates the Lagrange polynomials of the panel that contains depth.
func (t layerTable) interpolate(depth float64) (logSize, overlap float64) {
	first := panelDegree * sort.Search(len(t)/panelDegree-1, func(i int) bool { return t[(i+1)*panelDegree].Depth >= depth })
	panel := t[first : first+panelDegree+1]
	for i, node := range panel {
		weight := 1.0
		for j, other := range panel {
			if j != i {
				weight *= (depth - other.Depth) / (node.Depth - other.Depth)
			}
		}
		// Differences keep a constant function exactly constant.
		logSize += weight * (node.LogSize - panel[0].LogSize)
		overlap += weight * (node.Overlap - panel[0].Overlap)
	}
	return panel[0].LogSize + logSize, panel[0].Overlap + overlap
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *Selection) UnmarshalJSON(data []byte) error {
	return jsoncodec.UnmarshalAs(data, s, storedSelection.restore)
}

func (s storedSelection) restore() (Selection, error) {
	if s.Layers == nil {
		return s.Selection, nil
	}
	for _, layer := range s.Layers {
		if layer.Depth*hierarchy.CellCount == float64(len(s.grid)) {
			s.grid = append(s.grid, layer)
		}
	}
	outsideGrid := func(r [2]int) bool { return r[0] < 0 || r[0] >= r[1] || r[1] > len(s.grid) }
	if len(s.grid) != hierarchy.CellCount+1 || len(s.Layers)%panelDegree != 1 || len(s.Sheets) != len(s.Jumps)+1 || slices.ContainsFunc(s.Sheets, outsideGrid) {
		return Selection{}, fmt.Errorf("mhn: Layers and Sheets of the selection are incomplete: %w", assocmem.ErrInput)
	}
	for _, r := range s.Sheets {
		s.sheets = append(s.sheets, s.grid[r[0]:r[1]])
	}
	s.source.LogSize = func(depth float64) float64 {
		logSize, _ := s.Layers.interpolate(depth)
		return logSize
	}
	s.source.Overlap = func(depth float64) float64 {
		_, overlap := s.Layers.interpolate(depth)
		return overlap
	}
	return s.Selection, nil
}
