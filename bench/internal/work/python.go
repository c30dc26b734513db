package work

import (
	"embed"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/ndkernel/ndkernel/nd"
)

// The Python libraries.
const (
	NumPy   = "NumPy"
	PyTorch = "PyTorch"
	JAX     = "JAX"
	OpenCV  = "OpenCV"
	Pillow  = "Pillow"
	Polars  = "Polars"
	Arrow   = "Arrow"
	Numba   = "Numba"
	ONNX    = "ONNX Runtime"
)

// python gives spellings in one library. bench/compare/peer.py lists the names that they may use.
func (k *call) python(library string, spellings ...string) {
	k.Spellings[library] = append(k.Spellings[library], spellings...)
}

func (k *call) numpy(spellings ...string) { k.python(NumPy, spellings...) }
func (k *call) torch(spellings ...string) { k.python(PyTorch, spellings...) }

// both spells a function that NumPy and PyTorch name alike, with and without a buffer.
func (k *call) both(code string) {
	for library, module := range map[string]string{NumPy: "np.", PyTorch: "torch."} {
		k.python(library, "r = "+module+code, module+strings.TrimSuffix(code, ")")+", out=out)")
	}
}

//go:embed python
var pythonFiles embed.FS

// A cell is a spelling in one of those files. It starts with a line "# %% row: library".
// One that names no library defines what the row's spellings share.
type cell struct{ library, code string }

var cellsByRow = sync.OnceValue(func() map[string][]cell {
	header, cells := regexp.MustCompile(`(?m)^# %% ([^:\r\n]+):? *([^\r\n]*)`), map[string][]cell{}
	for _, name := range nd.Must(fs.Glob(pythonFiles, "python/*.py")) {
		text := string(nd.Must(pythonFiles.ReadFile(name)))
		codes := header.Split(text, -1)[1:]
		for i, h := range header.FindAllStringSubmatch(text, -1) {
			cells[h[1]] = append(cells[h[1]], cell{h[2], codes[i]})
		}
	}
	return cells
})

// pythonFromFiles gives the spellings that stand under the row's name in the folder python.
func (k *call) pythonFromFiles() {
	for _, c := range cellsByRow()[k.Name] {
		if c.library == "" {
			k.Prelude = c.code
		} else {
			k.python(c.library, c.code)
		}
	}
}
