package replica

import "github.com/assocmem/assocmem/internal/jsoncodec"

// MarshalJSON implements [encoding/json.Marshaler].
func (b BrokenState) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(b) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (b *BrokenState) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, b) }

// MarshalJSON implements [encoding/json.Marshaler].
func (c Curve) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(c) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (c *Curve) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, c) }

// MarshalJSON implements [encoding/json.Marshaler].
func (h Hierarchy) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(h) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (h *Hierarchy) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, h) }

// MarshalJSON implements [encoding/json.Marshaler].
func (s Solution) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *Solution) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, s) }

// MarshalJSON implements [encoding/json.Marshaler].
func (s State) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *State) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, s) }

// MarshalJSON implements [encoding/json.Marshaler].
func (t Temperatures) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(t) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (t *Temperatures) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, t) }

// MarshalJSON implements [encoding/json.Marshaler].
func (v VersionSpace) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(v) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (v *VersionSpace) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, v) }

// MarshalJSON implements [encoding/json.Marshaler].
func (n NewtonResult) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(n) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (n *NewtonResult) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, n) }

// MarshalJSON implements [encoding/json.Marshaler].
func (c FoldCurve) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(c) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (c *FoldCurve) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, c) }

// MarshalJSON implements [encoding/json.Marshaler].
func (f Fold) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(f) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (f *Fold) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, f) }

// MarshalJSON implements [encoding/json.Marshaler].
func (r RecursionResult) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(r) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (r *RecursionResult) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, r) }

// MarshalJSON implements [encoding/json.Marshaler].
func (m MixtureTransitionsResult) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(m) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (m *MixtureTransitionsResult) UnmarshalJSON(data []byte) error {
	return jsoncodec.Unmarshal(data, m)
}
