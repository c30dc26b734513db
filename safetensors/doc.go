// Package safetensors reads, writes and maps .safetensors files.
//
//	Python                           Go
//	f = safe_open(path, "np")        f, err := Open(path)
//	f.keys(), f.metadata()           f.List(), f.Metadata()
//	f.get_tensor(name)               Load[float32](f, name)
//	f.get_tensor(name).float()       LoadAs[float32](f, name)
//	f.get_slice(name)                Map[float32](f, name)
//	save_file({"a": a}, path)        Save(path, nil, Named("a", a))
//
// [Open] and [Save] also take a sharded model, as one file. The type parameter must be the tensor's
// element type, which [File.List] tells beforehand, except in [LoadAs]. F16 is [nd.Float16],
// BF16 is [nd.BFloat16], F8_E4M3 is [nd.Float8E4M3] and F8_E5M2 is [nd.Float8E5M2].
// A tensor of a type that package nd lacks, such as F4, cannot be loaded, but
// [File.Entry] gives its bytes, and carries it to another file.
//
// A file is not trusted. Its header and every tensor's offsets are checked when it is
// opened, and loading a tensor over the limit of [nd.SetMaxBytes] is [nd.ErrTooLarge].
package safetensors

import "github.com/ndkernel/ndkernel/internal/file/arrayio"

// The kinds of error, for [errors.Is]. Package npy has the same three values.
var (
	// ErrFormat is a file that breaks the format. A truncated one also matches [io.ErrUnexpectedEOF].
	ErrFormat = arrayio.ErrFormat
	// ErrType is an element type other than the one asked for, or one that Go or the format lacks.
	ErrType = arrayio.ErrType
	// ErrName is a name that a file does not hold, or cannot hold.
	ErrName = arrayio.ErrName
)

func wrap(path string, err error) error { return arrayio.Prefix("safetensors", path, err) }
