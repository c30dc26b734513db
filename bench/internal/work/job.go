package work

import (
	"io"
	"os"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
)

// Mode says where a result goes.
type Mode int

// The modes. Views and writes have only the first.
const (
	Reuse Mode = iota // to a buffer or a workspace
	Alloc             // to the heap
)

// String names m as the reports do.
func (m Mode) String() string { return [...]string{"reusing memory", "allocating"}[m] }

// The Python libraries.
const (
	NumPy   = "NumPy"
	PyTorch = "PyTorch"
	OpenCV  = "OpenCV"
	Polars  = "Polars"
	Arrow   = "Arrow"
	Numba   = "Numba"
	ONNX    = "ONNX Runtime"
)

// Job is a Spec with its inputs.
type Job struct {
	spec.Spec
	body
	folder      string // of its files, if it has any
	open        []io.Closer
	About       string    // the work in a few words
	Whole       bool      // it is a whole job of several steps, with floors of its own
	HeapOnly    bool      // it has no way to reuse memory, and so allocates in either mode
	Result      []int     // the shape of the selection or the first result
	Ours, Loop  [2]func() // by Mode; nil where there is none
	InWorkspace func()    // Get in a workspace, for an indexing family, whose Ours reuses a buffer

	// Answer calls the library and returns its result, for an indexing family. That may share memory with the loop's.
	Answer func(Mode) ([]byte, error)

	// Spellings has the Python of an operation, by library. That of the indexing families is in bench/compare.
	Spellings map[string][]string
	Target    string // the input that the job writes, if any
	Tolerance
}

// Tolerance says how far two answers may differ. The zero value asks for equal bits.
type Tolerance struct {
	Error    float64 // allowed in an element, times 1 plus its size
	Outliers int     // elements that may differ by more, such as those at a threshold
}

// body is what the indexing families and the operations each do in their own way.
type body interface {
	// Check runs the loop and the library once in each mode, and returns their common answer:
	// the results, or the target after a write. It leaves the inputs as they were.
	Check(modes ...Mode) ([]spec.Operand, error)
	// Operands returns the inputs under the names that the peers use.
	Operands() []spec.Operand
	// Elements returns how many elements the job selects or scans.
	Elements() int
	// Traffic returns the bytes that any implementation must read or write.
	Traffic() int
	resultBytes() int
}

// New makes the inputs of s, which depend only on s. It returns nil if the operation does not apply to them.
func New(s spec.Spec) *Job {
	j := &Job{Spec: s, Spellings: map[string][]string{}}
	if _, ok := compiled[s.Type]; ok && s.IsIndexing() {
		j.body, j.Spellings = newIndexing(j), s.Specialists
	} else if j.body = newCall(j); j.Ours[Reuse] == nil {
		return nil
	}
	if j.About == "" {
		j.About = j.String()
	}
	return j
}

// Close removes the job's files.
func (j *Job) Close() {
	for _, f := range j.open {
		_ = f.Close() // it was only read
	}
	if j.folder != "" {
		_ = os.RemoveAll(j.folder) // only temporary files are at stake
	}
}

// Modes lists the modes that the job has.
func (j *Job) Modes() []Mode {
	if j.Ours[Alloc] == nil {
		return []Mode{Reuse}
	}
	return []Mode{Reuse, Alloc}
}
