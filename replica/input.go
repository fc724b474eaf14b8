package replica

import "github.com/assocmem/assocmem/internal/validate"

const input = validate.Checker("replica")
