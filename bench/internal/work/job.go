package work

import (
	"cmp"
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

// Job is a Row with its inputs.
type Job struct {
	Row
	body
	folder     string // of its files, if it has any
	open       []io.Closer
	About      string    // the work in a few words
	Whole      bool      // it is a pipeline or a job of several steps
	Result     []int     // the shape of the selection or the first result
	Ours, Loop [2]func() // by Mode; nil where there is none

	// Answer calls the library and returns its result, for an indexing family. That may share memory with the loop's.
	Answer func(Mode) ([]byte, error)

	// Spellings has the row's Python, by library. That of the indexing families is in bench/compare.
	Spellings map[string][]string
	Target    string // the input that the job writes, if any
	Tolerance
}

// Tolerance says how far two answers may differ. The zero value asks for equal bits.
type Tolerance struct {
	Error    float64 // allowed in an element, times 1 plus its size
	Distance float64 // allowed beside that, whatever its size
	Outliers int     // elements that may differ by more, such as those at a threshold
}

// body is what the indexing families and the other rows each do in their own way.
type body interface {
	// Check runs the loop and the library once in each mode, and returns their common answer:
	// the results, or the target after a write. It leaves the inputs as they were.
	Check(modes ...Mode) ([]spec.Operand, error)
	// Operands returns the inputs under the names that the peers use.
	Operands() []spec.Operand
	// Elements returns how many elements the job selects or scans.
	Elements() int
}

// New makes the inputs of a row, which depend only on the row.
func New(row Row) *Job {
	j := &Job{Row: row, Spellings: map[string][]string{}}
	if row.IsIndexing() {
		j.body, j.Spellings = newIndexing(j), row.Specialists
	} else {
		j.body = newCall(j, row.describe)
	}
	j.About = cmp.Or(j.About, j.String())
	return j
}

// Of is New for work of an indexing family that is in no set.
func Of(s spec.Spec) *Job { return New(Row{Spec: s}) }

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
