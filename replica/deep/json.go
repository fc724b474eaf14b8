package deep

import (
	"fmt"
	"slices"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/jsoncodec"
)

// MarshalJSON implements [encoding/json.Marshaler].
func (c Coexistence) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(c) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (c *Coexistence) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, c) }

// MarshalJSON implements [encoding/json.Marshaler].
func (o Onsets) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(o) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (o *Onsets) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, o) }

// storedProfile is the JSON form of a [Profile].
type storedProfile struct {
	Profile
	Bond [][]float64 // Bond(l) for l = 1..Depth
	Spin [][]float64 // Spin(l) for l = 0..Depth
}

// MarshalJSON implements [encoding/json.Marshaler]. It adds the arrays "Bond" and "Spin", with one row for each layer.
func (p Profile) MarshalJSON() ([]byte, error) {
	s := storedProfile{Profile: p}
	for site := range p.sites {
		if site%2 == 0 {
			s.Spin = append(s.Spin, p.row(site))
		} else {
			s.Bond = append(s.Bond, p.row(site))
		}
	}
	return jsoncodec.Marshal(s)
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (p *Profile) UnmarshalJSON(data []byte) error {
	return jsoncodec.UnmarshalAs(data, p, func(s storedProfile) (Profile, error) {
		if len(s.Spin)+len(s.Bond) > 0 && len(s.Spin) != len(s.Bond)+1 {
			return Profile{}, fmt.Errorf("deep: Spin has %d rows and Bond %d, expected one more in Spin: %w", len(s.Spin), len(s.Bond), assocmem.ErrInput)
		}
		for l, row := range s.Spin {
			s.sites = append(s.sites, row)
			if l < len(s.Bond) {
				s.sites = append(s.sites, s.Bond[l])
			}
		}
		if slices.ContainsFunc(s.sites, func(row []float64) bool { return len(row) == 0 || len(row) != len(s.Breakpoints)-1 }) {
			return Profile{}, fmt.Errorf("deep: each row of Bond and Spin must have one entry fewer than the %d Breakpoints: %w", len(s.Breakpoints), assocmem.ErrInput)
		}
		return s.Profile, nil
	})
}

// storedCorrelations is the JSON form of [Correlations].
type storedCorrelations struct {
	Correlations
	Bond, Spin []History // from layer 1
}

// MarshalJSON implements [encoding/json.Marshaler]. It adds the arrays "Bond" and "Spin", which start at layer 1.
func (c Correlations) MarshalJSON() ([]byte, error) {
	return jsoncodec.Marshal(storedCorrelations{c, c.bonds, c.spins})
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (c *Correlations) UnmarshalJSON(data []byte) error {
	return jsoncodec.UnmarshalAs(data, c, func(s storedCorrelations) (Correlations, error) {
		s.bonds, s.spins = s.Bond, s.Spin
		return s.Correlations, nil
	})
}
