package dam

import "github.com/assocmem/assocmem/internal/jsoncodec"

// MarshalJSON implements [encoding/json.Marshaler].
func (c Curves) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(c) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (c *Curves) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, c) }

// MarshalJSON implements [encoding/json.Marshaler].
func (s FiniteState) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *FiniteState) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, s) }

// MarshalJSON implements [encoding/json.Marshaler].
func (h HighState) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(h) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (h *HighState) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, h) }

// MarshalJSON implements [encoding/json.Marshaler].
func (l Loads) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(l) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (l *Loads) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, l) }

// MarshalJSON implements [encoding/json.Marshaler].
func (l LowState) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(l) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (l *LowState) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, l) }

// MarshalJSON implements [encoding/json.Marshaler].
func (m MixtureState) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(m) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (m *MixtureState) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, m) }

// MarshalJSON implements [encoding/json.Marshaler].
func (m MixtureTemperatures) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(m) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (m *MixtureTemperatures) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, m) }

// MarshalJSON implements [encoding/json.Marshaler].
func (o OneStepLoads) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(o) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (o *OneStepLoads) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, o) }

// MarshalJSON implements [encoding/json.Marshaler].
func (o OneStepState) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(o) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (o *OneStepState) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, o) }

// MarshalJSON implements [encoding/json.Marshaler].
func (s State) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *State) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, s) }

// MarshalJSON implements [encoding/json.Marshaler].
func (t Trajectory) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(t) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (t *Trajectory) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, t) }

// MarshalJSON implements [encoding/json.Marshaler].
func (c CriticalCueResult) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(c) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (c *CriticalCueResult) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, c) }

// MarshalJSON implements [encoding/json.Marshaler].
func (s SequenceCapacityResult) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *SequenceCapacityResult) UnmarshalJSON(data []byte) error {
	return jsoncodec.Unmarshal(data, s)
}

// MarshalJSON implements [encoding/json.Marshaler].
func (p ParisiState) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(p) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (p *ParisiState) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, p) }

// MarshalJSON implements [encoding/json.Marshaler].
func (p ParisiCapacityResult) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(p) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (p *ParisiCapacityResult) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, p) }
