package view

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/errs"
)

// Guard runs f, which reads the given arrays, and keeps the files of any mapped ones
// mapped until it returns. If a file has shrunk, so that a read faults here or
// on a worker, it returns errs.ErrFault. If an array has been released, it returns errs.ErrReleased without running f.
func Guard(f func() error, arrays ...*View) error {
	mapped := false
	for _, v := range arrays {
		if v.Released() {
			return errReleased()
		}
		mapped = mapped || v.Owner != nil
	}
	if mapped {
		return GuardAlways(f, arrays...)
	}
	return f()
}

// GuardAlways is Guard for an f that also reads mapped arrays that are not given. It does not look for released ones.
func GuardAlways(f func() error, mapped ...*View) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch r := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = errs.New(errs.ErrFault, "a mapped file was truncated or cannot be read")
		default:
			panic(r)
		}
		for _, v := range mapped {
			runtime.KeepAlive(v.Owner)
		}
	}()
	for _, v := range mapped {
		v.Probe()
	}
	return f()
}

// probed receives the bytes that Touch reads, so that the read is not optimised away.
var probed atomic.Uint32

// Probe reads the last byte of a mapped view. Under Guard, a file that is
// already too short then faults before anything has been written.
func (v *View) Probe() {
	if s := v.Span(); v.Owner != nil && s.Lo < s.Hi {
		Touch(unsafe.Slice((*byte)(unsafe.Add(v.Data, s.Hi-1-uintptr(v.Data))), 1))
	}
}

// Touch reads the first byte of b, if it has one.
func Touch(b []byte) {
	if len(b) > 0 {
		probed.Store(uint32(b[0]))
	}
}
