package proptest

import (
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/table/tabletest"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/internal/walk/plan"
)

// Setting is one of the ways in which the library can run a call. All must give the same bits.
type Setting struct {
	Tier     isa.Tier
	Threads  int    // that split the work however small it is, or 0 to leave the choice to the library
	AnySplit bool   // whether plans make parts that are too short to repay a thread
	Sparse   uint64 // unless 0, the seed that takes half of the leaves out of their table
}

// Settings returns every tier with no threads forced on it, and then the best
// tier and one other with the work split among threads. Now and then it adds one with leaves missing.
func (r Dice) Settings() (all []Setting) {
	tiers := isa.Available()
	for _, tier := range tiers {
		all = append(all, Setting{Tier: tier, Threads: OneOf(r, 0, 0, 1)})
	}
	threads := OneOf(r, 2, 3, 8)
	for _, tier := range slices.Compact([]isa.Tier{OneOf(r, tiers...), tiers[len(tiers)-1]}) {
		all = append(all, Setting{Tier: tier, Threads: threads, AnySplit: !r.OneIn(4)})
	}
	if len(tiers) > 1 && r.OneIn(2) {
		all = append(all, Setting{Tier: OneOf(r, tiers[1:]...), Threads: OneOf(r, 0, threads), AnySplit: r.OneIn(2), Sparse: r.Uint64()})
	}
	return all
}

// Run calls f under the setting, and turns a panic or a touch of a no-access page into an error.
// Nothing else may use the library meanwhile.
func (s Setting) Run(f func() error) error {
	defer isa.Force(s.Tier)()
	defer parallel.Force(s.Threads)()
	if s.AnySplit {
		defer plan.AllowAnySplit()()
	}
	if s.Sparse != 0 {
		defer tabletest.Sparse(s.Sparse)()
	}
	if err := catch(f); err != nil {
		return fmt.Errorf("%+v: %w", s, err)
	}
	return nil
}

// failure is the panic with which Case.Fatalf ends a case.
type failure struct{ error }

func catch(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	return f()
}
