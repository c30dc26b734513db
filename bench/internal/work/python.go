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

// spellingsByRow has the spellings in those files. Each starts with a line "# %% row: library".
var spellingsByRow = sync.OnceValue(func() map[string]map[string][]string {
	header, rows := regexp.MustCompile(`(?m)^# %% (.+): (\w+)`), map[string]map[string][]string{}
	for _, name := range nd.Must(fs.Glob(pythonFiles, "python/*.py")) {
		text := string(nd.Must(pythonFiles.ReadFile(name)))
		codes := header.Split(text, -1)[1:]
		for i, h := range header.FindAllStringSubmatch(text, -1) {
			row, library := h[1], h[2]
			if rows[row] == nil {
				rows[row] = map[string][]string{}
			}
			rows[row][library] = append(rows[row][library], codes[i])
		}
	}
	return rows
})

// SharedPython defines the functions that the spellings of several rows call.
//
//go:embed python/shared.py
var SharedPython string
