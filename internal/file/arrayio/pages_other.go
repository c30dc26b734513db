//go:build !linux

package arrayio

func dropPages([]byte) {}
func askAhead([]byte)  {}
