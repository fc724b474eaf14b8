package sim

import (
	"fmt"

	"github.com/assocmem/assocmem"
	"github.com/assocmem/assocmem/internal/jsoncodec"
)

// MarshalJSON implements [encoding/json.Marshaler].
func (e Ending) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(e) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (e *Ending) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, e) }

// MarshalJSON implements [encoding/json.Marshaler].
func (r Reach) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(r) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (r *Reach) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, r) }

// MarshalJSON implements [encoding/json.Marshaler].
func (r Result) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(r) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (r *Result) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, r) }

// MarshalJSON implements [encoding/json.Marshaler].
func (s Scaling) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *Scaling) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, s) }

// MarshalJSON returns an error: a network has no stored form.
func (Network) MarshalJSON() ([]byte, error) {
	return nil, fmt.Errorf("sim: a Network cannot be stored as JSON; store its Model and patterns: %w", assocmem.ErrInput)
}

// MarshalJSON implements [encoding/json.Marshaler].
func (t Trajectory) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(t) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (t *Trajectory) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, t) }

// MarshalJSON implements [encoding/json.Marshaler].
func (r TemperingResult) MarshalJSON() ([]byte, error) { return jsoncodec.Marshal(r) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (r *TemperingResult) UnmarshalJSON(data []byte) error { return jsoncodec.Unmarshal(data, r) }
