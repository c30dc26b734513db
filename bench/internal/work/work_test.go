// These tests are outside the package, which would otherwise be compiled a second time.
package work_test

import (
	"math/rand/v2"
	"testing"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/work"
	"github.com/ndkernel/ndkernel/nd"
)

func TestLibraryAndLoopAgreeOnRandomWork(t *testing.T) {
	cases := 3000
	if testing.Short() {
		cases = 300
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range cases {
		job := work.Of([]func(*rand.Rand, int) spec.Spec{spec.Random, spec.Varied}[r.IntN(2)](r, 4+r.IntN(2000)))
		if _, err := job.Check(job.Modes()...); err != nil {
			t.Fatalf("%v: %v", job.Spec, err)
		}
	}
}

func TestCheckNoticesALoopThatDisagrees(t *testing.T) {
	job := work.New(nd.Must(work.Sets("jobs", "^classify$"))[0].Rows[0])
	if _, err := job.Check(work.Reuse); err != nil {
		t.Fatal(err)
	}
	job.Tolerance = work.Tolerance{} // the loop rounds in its own way
	if _, err := job.Check(work.Reuse); err == nil {
		t.Error("a loop that gives other bits passed")
	}
}

func TestLibraryAndLoopAgreeOnOtherSpellings(t *testing.T) {
	for _, s := range []spec.Spec{
		spec.F32.Of(8, 8, 8).At(spec.ViewCut).As(spec.View),
		spec.F32.Of(8, 8, 8).At(spec.ViewCut).As(spec.View).Through(spec.ViaString),
		spec.F32.Of(5, 2).Index(spec.Gather, 0, 3).Through(spec.ViaInts),
		spec.F16.Of(5, 7).Index(spec.Gather, 1, 9).Through(spec.ViaOn),
		spec.Bool.Of(50).Index(spec.Gather, 0, 9).Through(spec.ViaFlat),
		spec.C64.Of(5, 7).Index(spec.Pick, 1, 9).Through(spec.ViaBroadcast),
		spec.U32.Of(5, 7).Index(spec.Pairs, 0, 9).Through(spec.ViaCoords),
		spec.Bool.Of(9, 11).Where(0.5).As(spec.NonZero),
		spec.F64.Of(3, 40).Index(spec.TopK, 1, 5),
		spec.U8.Of(6, 5, 3).T(2, 0, 1).As(spec.Cast),
	} {
		job := work.Of(s)
		if _, err := job.Check(job.Modes()...); err != nil {
			t.Errorf("%v: %v", s, err)
		}
	}
}

// The library and the loop share their memory, so Check must not take what the
// loop left there for the library's work.
func TestCheckNoticesALibraryThatDoesNothing(t *testing.T) {
	read := spec.I32.Of(40, 3).Index(spec.Gather, 0, 9)
	for _, s := range []spec.Spec{read, read.Do(spec.Set), read.Do(spec.Add), read.FillWith(1)} {
		job := work.Of(s)
		memory, err := job.Answer(work.Reuse)
		if err != nil {
			t.Fatal(err)
		}
		if s.Verb != spec.Get { // that call has changed the target
			job = work.Of(s)
		}
		job.Answer = func(work.Mode) ([]byte, error) { return memory, nil }
		if _, err := job.Check(work.Reuse); err == nil {
			t.Errorf("%v %v passed", s.Verb, s)
		}
	}
}

// The rows of the indexing families are large, and the tests above draw their like.
func TestEveryOtherRowPassesItsCheck(t *testing.T) {
	sets, err := work.Sets("all", "")
	if err != nil {
		t.Fatal(err)
	}
	for _, set := range sets {
		for _, row := range set.Rows {
			if row.IsIndexing() {
				continue
			}
			t.Run(row.Name, func(t *testing.T) {
				job := work.New(row)
				defer job.Close()
				if _, err := job.Check(work.Reuse); err != nil { // which is held to the answer on the heap too
					t.Error(err)
				}
			})
		}
	}
}
