//go:build !linux && !windows

package atomicfile

func checkReplaceable(string) error { return nil }
