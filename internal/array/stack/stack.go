// Package stack tells memory that stays put from memory that may move with the calling goroutine's stack.
package stack

import "unsafe"

// Outside returns p if it is known to lie outside the caller's stack, and otherwise nil.
// The result may be stored on the heap and given to other goroutines.
func Outside(p unsafe.Pointer) unsafe.Pointer { return outside(p) }
