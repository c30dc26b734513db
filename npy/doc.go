// Package npy reads, writes and maps NumPy's .npy files and .npz archives.
//
//	Python                          Go
//	np.load(path)                   Load[float32](path)
//	np.load(path, mmap_mode="r")    Map[float32](path)
//	np.save(path, a)                Save(path, a)
//	z = np.load("x.npz"); z["a"]    z, err := OpenArchive("x.npz"); LoadFrom[float32](z, "a")
//	np.savez(path, a=a, b=b)        SaveArchive(path, Named("a", a), Named("b", b))
//
// Format versions 1 to 3 are read, in either byte order and in C or Fortran
// order. The type parameter must be the file's element type, which [Stat] and
// [Archive.List] tell beforehand; nothing is converted. Object, structured,
// string and date arrays are refused, so no pickle is ever run.
//
// A file is not trusted. Its header is checked against its size before anything
// is allocated, and an array over the limit of [nd.SetMaxBytes] is [nd.ErrTooLarge].
package npy

import "github.com/ndkernel/ndkernel/internal/file/arrayio"

// The kinds of error, for [errors.Is]. Package safetensors has the same three values.
var (
	// ErrFormat is a file that breaks the format. A truncated one also matches [io.ErrUnexpectedEOF].
	ErrFormat = arrayio.ErrFormat
	// ErrType is an element type other than the one asked for, or one that Go or the format lacks.
	ErrType = arrayio.ErrType
	// ErrName is a name that an archive does not hold, or cannot hold.
	ErrName = arrayio.ErrName
)

func wrap(path string, err error) error { return arrayio.Prefix("npy", path, err) }
