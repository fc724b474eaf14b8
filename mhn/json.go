package mhn

import (
	"fmt"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/jsoncodec"
)

// MarshalJSON implements [encoding/json.Marshaler].
func (a Agreement) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(a) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (a *Agreement) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, a) }

// MarshalJSON implements [encoding/json.Marshaler].
func (a Attractor) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(a) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (a *Attractor) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, a) }

// MarshalJSON implements [encoding/json.Marshaler].
func (b Basin) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(b) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (b *Basin) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, b) }

// MarshalJSON implements [encoding/json.Marshaler].
func (b Bulk) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(b) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (b *Bulk) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, b) }

// MarshalJSON implements [encoding/json.Marshaler].
func (c Cycle) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(c) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (c *Cycle) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, c) }

// MarshalJSON implements [encoding/json.Marshaler].
func (d Dendrogram) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(d) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (d *Dendrogram) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, d) }

// MarshalJSON implements [encoding/json.Marshaler].
func (d Draws) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(d) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (d *Draws) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, d) }

// MarshalJSON implements [encoding/json.Marshaler].
func (a FixedPoint) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(a) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (a *FixedPoint) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, a) }

// MarshalJSON implements [encoding/json.Marshaler].
func (g GramFit) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(g) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (g *GramFit) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, g) }

// MarshalJSON implements [encoding/json.Marshaler].
func (l Ladder) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(l) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (l *Ladder) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, l) }

// MarshalJSON implements [encoding/json.Marshaler].
func (l Landscape) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(l) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (l *Landscape) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, l) }

// MarshalJSON implements [encoding/json.Marshaler].
func (l Level) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(l) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (l *Level) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, l) }

// MarshalJSON implements [encoding/json.Marshaler].
func (l Loads) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(l) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (l *Loads) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, l) }

// MarshalJSON implements [encoding/json.Marshaler].
func (m Match) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(m) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (m *Match) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, m) }

// MarshalJSON implements [encoding/json.Marshaler].
func (m Merge) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(m) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (m *Merge) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, m) }

// MarshalJSON implements [encoding/json.Marshaler].
func (p Pass) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(p) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (p *Pass) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, p) }

// MarshalJSON implements [encoding/json.Marshaler].
func (p Projection) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(p) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (p *Projection) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, p) }

// MarshalJSON implements [encoding/json.Marshaler].
func (s Scales) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *Scales) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, s) }

// MarshalJSON implements [encoding/json.Marshaler].
func (s Spectrum) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *Spectrum) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, s) }

// MarshalJSON implements [encoding/json.Marshaler].
func (s Stages) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *Stages) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, s) }

// MarshalJSON implements [encoding/json.Marshaler].
func (s Sweep) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *Sweep) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, s) }

// MarshalJSON implements [encoding/json.Marshaler].
func (t Trajectory) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(t) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (t *Trajectory) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, t) }

// storedPotential is the JSON form of a [Potential].
type storedPotential struct {
	Potential
	Eigenvalue, Energetic, Entropic float64
}

// MarshalJSON implements [encoding/json.Marshaler].
func (p Potential) MarshalJSON() ([]byte, error) {
	return jsoncodec.Marshal(storedPotential{p, p.eigenvalue, p.energetic, p.entropic})
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (p *Potential) UnmarshalJSON(data []byte) error {
	return jsoncodec.UnmarshalAs(data, p, func(s storedPotential) (Potential, error) {
		s.eigenvalue, s.energetic, s.entropic = s.Eigenvalue, s.Energetic, s.Entropic
		return s.Potential, nil
	})
}

// MarshalJSON returns an error: a network has no stored form.
func (Network) MarshalJSON() ([]byte, error) {
	return nil, fmt.Errorf("mhn: a Network cannot be stored as JSON; store its patterns with patterns.WriteFile: %w", assocmem.ErrInput)
}

// MarshalJSON implements [encoding/json.Marshaler].
func (c CollapseResult) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(c) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (c *CollapseResult) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, c) }

// MarshalJSON implements [encoding/json.Marshaler].
func (p Partition) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(p) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (p *Partition) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, p) }

// MarshalJSON implements [encoding/json.Marshaler].
func (c Cluster) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(c) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (c *Cluster) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, c) }
