// Package npy reads, writes and maps NumPy's .npy files and .npz archives.
//
//	Python                          Go
//	np.load(path)                   Load[float32](path)
//	np.load(path).astype("f4")      LoadAs[float32](path)
//	np.load(path)["x"]              LoadField[float32](path, "x")
//	np.load(path, mmap_mode="r")    Map[float32](path)
//	np.memmap(path, "u2", "r")      MapRaw[uint16](path, 0)
//	np.save(path, a)                Save(path, a), or in pieces with Create
//	z = np.load("x.npz"); z["a"]    z, err := OpenArchive("x.npz"); LoadFrom[float32](z, "a")
//	np.savez(path, a=a, b=b)        SaveArchive(path, Named("a", a), Named("b", b))
//
// Format versions 1 to 3 are read, in either byte order and in C or Fortran order.
// The type parameter must be the file's element type, which [Stat] and [Archive.List]
// tell beforehand, except in [LoadAs]. Strings and bytes load as string, and dates and
// durations as int64. Object arrays are refused, so no pickle is ever run.
//
// A file is not trusted. Its header is checked against its size before anything
// is allocated, and an array over the limit of [nd.SetMaxBytes] is [nd.ErrTooLarge].
package npy

import (
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/nd"
)

// Element is any type that an array can be loaded or saved as.
type Element interface{ nd.Element | ~string }

// The kinds of error, for [errors.Is]. Package safetensors has the same three values.
var (
	// ErrFormat is a file that breaks the format. A truncated one also matches [io.ErrUnexpectedEOF].
	ErrFormat = arrayio.ErrFormat
	// ErrType is an element type other than the one asked for, or one that Go or the format lacks.
	ErrType = arrayio.ErrType
	// ErrName is a name that an archive does not hold, or cannot hold, or a field that an array lacks.
	ErrName = arrayio.ErrName
)

func wrap(path string, err error) error { return arrayio.Prefix("npy", path, err) }
