package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/npy"
	"github.com/ndkernel/ndkernel/safetensors"
)

// An input is an open file of any of the three formats.
type input struct {
	path    string
	archive *npy.Archive      // set for .npz
	tensors *safetensors.File // set for .safetensors
}

func open(path string) (in input, err error) {
	format, err := formatOf(path)
	if err != nil {
		return in, err
	}
	in.path = path
	switch format {
	case ".npy":
	case ".npz":
		in.archive, err = npy.OpenArchive(path)
	case ".safetensors":
		in.tensors, err = safetensors.Open(path)
	default:
		err = fmt.Errorf("%s: not a .npy, .npz or .safetensors file", path)
	}
	return in, err
}

// formatOf returns the extension that suits the start of a file. If none does it
// returns the file's own, so that the reader of that format says what is wrong.
func formatOf(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s: not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	var b [9]byte
	if _, err := f.ReadAt(b[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	switch start := string(b[:]); {
	case strings.HasPrefix(start, "\x93NUMPY"):
		return ".npy", nil
	case strings.HasSuffix(start, "\x00\x00\x00\x00{"):
		return ".safetensors", nil
	case strings.HasPrefix(start, "PK"):
		return ".npz", nil
	}
	return extension(path), nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func (in input) close() {
	switch {
	case in.archive != nil:
		_ = in.archive.Close()
	case in.tensors != nil:
		_ = in.tensors.Close()
	}
}

// named reports whether the arrays of this format have names.
func (in input) named() bool { return in.archive != nil || in.tensors != nil }

func (in input) list() ([]npy.Info, error) {
	switch {
	case in.archive != nil:
		return in.archive.List()
	case in.tensors != nil:
		var list []npy.Info
		for _, t := range in.tensors.List() {
			list = append(list, npy.Info(t))
		}
		return list, nil
	}
	a, err := npy.Stat(in.path)
	return []npy.Info{a}, err
}

// find describes the named array, or the only one if name is nil.
func (in input) find(name *string) (npy.Info, error) {
	switch {
	case name == nil:
		return in.only()
	case in.archive != nil:
		return in.archive.Stat(*name)
	case in.tensors != nil:
		t, err := in.tensors.Stat(*name)
		return npy.Info(t), err
	}
	return npy.Info{}, fmt.Errorf("%s: no array is named %q; a .npy file holds one, without a name", in.path, *name)
}

func (in input) only() (npy.Info, error) {
	switch list, err := in.list(); {
	case err != nil:
		return npy.Info{}, err
	case len(list) == 0:
		return npy.Info{}, fmt.Errorf("%s holds no arrays", in.path)
	case len(list) > 1:
		return npy.Info{}, fmt.Errorf(`%s holds %d arrays; choose one with --name, such as %.200q ("nd info" lists them)`,
			in.path, len(list), list[0].Name)
	default:
		return list[0], nil
	}
}

func mapArray[T nd.Element](in input, name string) (nd.Array[T], error) {
	switch {
	case in.archive != nil:
		return npy.MapFrom[T](in.archive, name)
	case in.tensors != nil:
		return safetensors.Map[T](in.tensors, name)
	}
	return npy.Map[T](in.path)
}
