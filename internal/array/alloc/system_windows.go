package alloc

import (
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

func processLimit() uint64 {
	// This is MEMORYSTATUSEX.
	status := struct {
		length, load uint32
		physical     uint64
		_            [6]uint64
	}{length: 64}
	if ok, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return math.MaxUint64
	}
	return status.physical
}
