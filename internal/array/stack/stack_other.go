//go:build !(amd64 || arm64) || !gc || purego

package stack

import "unsafe"

func outside(unsafe.Pointer) unsafe.Pointer { return nil }
