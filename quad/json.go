package quad

import "github.com/assocmem/assocmem/internal/jsoncodec"

// MarshalJSON implements [encoding/json.Marshaler].
func (e Estimate) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(e) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (e *Estimate) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, e) }

// MarshalJSON implements [encoding/json.Marshaler].
func (m Moments) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(m) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (m *Moments) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, m) }
