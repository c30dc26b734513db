//go:build !linux && !darwin

package verb

func willNeed([]byte) {}
