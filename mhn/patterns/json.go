package patterns

import "github.com/assocmem/assocmem/internal/jsoncodec"

// MarshalJSON implements [encoding/json.Marshaler].
func (s Set) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *Set) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, s) }
