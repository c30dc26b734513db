//go:build !linux

package alloc

import "math"

func adviseHuge([]byte) {}

func processLimit() uint64 { return math.MaxUint64 }
