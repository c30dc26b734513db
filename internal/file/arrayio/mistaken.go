package arrayio

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"
)

// StartSize is how much of a file Mistaken looks at.
const StartSize = 512

// The kinds of file that callers tell apart, as messages name them.
const (
	NPY         = "a .npy file"
	NPZ         = "a .npz file"
	Safetensors = "a safetensors file"
	JSON        = "a JSON file"
	PlainText   = "text"
)

// Checkpoint describes what torch.save writes.
const Checkpoint = "a PyTorch checkpoint, which is a pickle and is never run; save it as safetensors from Python"

// signatures says what a file is, by its first bytes.
var signatures = []struct{ start, what string }{
	{"\x93NUMPY", NPY},
	{"PK\x03\x04", NPZ},
	{"PK\x05\x06", NPZ},
	{"version https://git-lfs", `a Git LFS pointer; fetch the real file with "git lfs pull"`},
	{"/annex/objects/", `a git-annex pointer; fetch the real file with "git annex get"`},
	{"GGUF", "a GGUF model"},
	{"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", Checkpoint},
	{"\x80\x02", pickle}, {"\x80\x03", pickle}, {"\x80\x04", pickle}, {"\x80\x05", pickle},
	{"\x89HDF", "an HDF5 file"},
	{"MATLAB", "a MATLAB file"},
	{"PAR1", "a Parquet file"},
	{"ARROW1", "an Arrow file"},
	{"\x89PNG", "a PNG image"},
	{"\xff\xd8\xff", "a JPEG image"},
	{"\x1f\x8b\x08", "a gzip file; unpack it first"},
	{"BZh", "a bzip2 file; unpack it first"},
	{"\xfd7zXZ", "an xz file; unpack it first"},
	{"\x28\xb5\x2f\xfd", "a Zstandard file; unpack it first"},
	{"\xff\xfe", utf16}, {"\xfe\xff", utf16},
}

const (
	pickle = "a Python pickle, which is never run"
	utf16  = "text in UTF-16; JSON must be saved as UTF-8"
)

// Start returns the first StartSize bytes of r, or as many as it gives.
func Start(r io.ReaderAt) []byte {
	b := make([]byte, StartSize)
	n, _ := r.ReadAt(b, 0) // Whoever reads on meets the error again.
	return b[:n]
}

// Describe says what a file is, from its start, or returns "".
func Describe(start []byte) string {
	// The length of a safetensors header can begin as any signature does, but ends in zeros.
	if len(start) > 8 && string(start[4:9]) == "\x00\x00\x00\x00{" {
		return Safetensors
	}
	for _, s := range signatures {
		if !bytes.HasPrefix(start, []byte(s.start)) {
			continue
		}
		if s.what == NPZ && bytes.Contains(start, []byte("/data.pkl")) && !bytes.Contains(start, []byte("/data.pkl.npy")) {
			return Checkpoint
		}
		return s.what
	}
	switch text := strings.TrimLeft(string(start), "\ufeff \t\r\n"); {
	case len(start) == 0 || bytes.ContainsRune(start, 0):
		return ""
	case strings.HasPrefix(text, "<"):
		return "an HTML or XML page, as a failed download leaves"
	case strings.HasPrefix(text, "{"):
		return JSON
	case utf8.Valid(start) && text != "":
		return PlainText
	}
	return ""
}

// Mistaken returns the error for a file that is not what was wanted, if its start shows what it is, and otherwise nil.
func Mistaken(want string, start []byte) error {
	switch what := Describe(start); what {
	case "", want:
		return nil
	case NPY:
		return Errorf(ErrFormat, "not %s but %s; read it with npy.Load", want, what)
	case NPZ:
		return Errorf(ErrFormat, "not %s but a zip archive; open it with npy.OpenArchive", want)
	case Safetensors:
		return Errorf(ErrFormat, "not %s but %s; open it with safetensors.Open", want, what)
	case PlainText, JSON:
		line, _, _ := strings.Cut(string(start), "\n")
		return Errorf(ErrFormat, "not %s but %s, which starts %.60q", want, what, line)
	default:
		return Errorf(ErrFormat, "not %s but %s", want, what)
	}
}
