// Package peer runs another library in a process of its own, and talks to it
// in lines of JSON.
package peer

import "github.com/ndkernel/ndkernel/bench/internal/spec"

// Request either loads a job, or times one of the loaded job's spellings.
type Request struct {
	// Load is followed by the bytes of its operands, and then of its answers.
	Load *Load `json:",omitempty"`

	Spelling int     // which of Reply.Spellings to time
	Seconds  float64 // how long to time it, or to spend ranking the spellings
}

// Load is a job. Want is the right answer: for an indexing family, just its bytes.
type Load struct {
	Spec           spec.Spec
	Result         []int
	Operands, Want []spec.Operand

	Indexing  bool     // the Spec is of an indexing family
	Spellings []string // which NumPy and PyTorch work out themselves for such a family

	// These are for the other rows: see work.Job.
	Target          string
	Error, Distance float64
	Outliers        int
}

// Reply answers a Request. A peer also sends one with its Version when it starts.
type Reply struct {
	Version   string
	Spellings []Spelling // all that were tried for a Load
	Seconds   float64    // per call
}

// Spelling is one way in which a peer can write a job.
type Spelling struct {
	Code      string
	Allocates bool
	Seconds   float64 // per call, in a short trial
	Refused   string  // why the peer could not run it
	Wrong     bool    // it ran, and gave another answer
}
