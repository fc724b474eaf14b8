package burgers

import "github.com/assocmem/assocmem/internal/jsoncodec"

// MarshalJSON implements [encoding/json.Marshaler].
func (c Characteristic) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(c) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (c *Characteristic) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, c) }

// MarshalJSON implements [encoding/json.Marshaler].
func (r Ray) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(r) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (r *Ray) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, r) }

// MarshalJSON implements [encoding/json.Marshaler].
func (s State) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *State) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, s) }

// MarshalJSON implements [encoding/json.Marshaler].
func (t Temperatures) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(t) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (t *Temperatures) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, t) }

// MarshalJSON implements [encoding/json.Marshaler].
func (c Catastrophe) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(c) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (c *Catastrophe) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, c) }

// MarshalJSON implements [encoding/json.Marshaler].
func (f Focus) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(f) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (f *Focus) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, f) }
