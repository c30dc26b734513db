//go:build !linux

package arrayio

func dropPages([]byte) {}
