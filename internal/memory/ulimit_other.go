//go:build !linux

package memory

import "math"

// unmapped returns the bytes that the process may still map. Only Linux enforces a limit.
func unmapped() float64 { return math.Inf(1) }
