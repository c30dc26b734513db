//go:build unix && !linux

package atomicfile

import "os"

func copyAttributes(*os.File, string) error { return nil }
func checkReplaceable(string) error         { return nil }
