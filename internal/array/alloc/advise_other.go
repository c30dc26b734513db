//go:build !linux

package alloc

func adviseHuge([]byte) {}
