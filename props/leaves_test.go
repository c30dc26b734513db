package props

import (
	"slices"
	"sync"
	"testing"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/isa"
	"github.com/ndkernel/ndkernel/internal/kernel/leaf"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/op/engine"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// leafUse is one job of a leaf on one tier.
type leafUse struct {
	Tier   isa.Tier
	Leaf   nest.Leaf
	Family nest.Family
	Op     nest.Op
	Narrow bool
	Shared bool
	Type   dtype.Type
}

// leafUses lists the jobs of the active tier's leaves, for a type of each width or, in arithmetic, every type.
func leafUses() (uses []leafUse) {
	tier := isa.Active()
	for _, t := range []dtype.Type{dtype.Uint8, dtype.Float16, dtype.Float32, dtype.Int64, dtype.Complex128} {
		for _, l := range []nest.Leaf{nest.Rows, nest.Shuffle, nest.Transpose} {
			if l != nest.Shuffle || t != dtype.Complex128 { // too few fit a vector to be worth shuffling
				uses = append(uses, leafUse{tier, l, nest.Slice, nest.Write, false, false, t})
			}
		}
		if leaf.LooksUp(1, t.Width()) {
			uses = append(uses, leafUse{tier, nest.Lookup, nest.Gather, nest.Read, false, false, t})
		}
		for _, op := range []nest.Op{nest.Read, nest.Write} {
			uses = append(uses,
				leafUse{tier, nest.Rows, nest.Gather, op, false, false, t},
				leafUse{tier, nest.Rows, nest.Gather, op, true, false, t},
				leafUse{tier, nest.Rows, nest.Mask, op, false, false, t})
			if op == nest.Write {
				uses = append(uses, leafUse{tier, nest.Rows, nest.Pick, op, false, true, t}, leafUse{tier, nest.Rows, nest.Pick, op, true, true, t})
			}
			if leaf.HasLanes(&nest.Nest{Op: op, Step: t.Width()}, t.Width()) {
				uses = append(uses, leafUse{tier, nest.Lanes, nest.Mask, op, false, false, t})
			}
		}
	}
	for t := range dtype.Complex128 + 1 {
		for op := nest.Add; op <= nest.Divide; op++ {
			if leaf.Accumulates(t, op) {
				uses = append(uses, leafUse{tier, nest.Rows, nest.Slice, op, false, false, t}, leafUse{tier, nest.Rows, nest.Gather, op, false, false, t})
			}
		}
	}
	return uses
}

func TestEveryLeafIsCompared(t *testing.T) {
	var mu sync.Mutex
	compared := map[leafUse]bool{}
	k, r := newChecker(t), newDice(SeedFor(t))
	k.trace = func(run engine.Kernel) {
		mu.Lock()
		defer mu.Unlock()
		compared[leafUse{isa.Active(), run.Leaf, run.Family, run.Op, run.Narrow, run.Shared, run.Type}] = true
	}
	try := func(c trial, e *element, v verb, of *indexType) {
		c = r.regular(c, e, v, AnyEdge)
		c.indexType, c.fit = of, exact
		k.must(c)
	}
	half := func(n int) ref.Item { return r.agree(r.mask(n), &[]int{n / 2}) }
	for _, e := range widths {
		// Rows are moved by class of size: each power of two, and the sizes between.
		for _, n := range slices.Concat(list(1), around(4, 256/e.size)) {
			for _, v := range moves {
				try(over(list(50, n)).arranged(layouts{array: Padded}), e, v, nil)
				try(over(list(70, n), half(70)).arranged(layouts{array: Padded}), e, v, nil)
				try(over(list(9, n), r.positions(9, 50)), e, v, indexTypes[0])
				try(over(list(9, n), r.positions(9, 50)), e, v, indexTypes[1])
			}
		}
		for _, v := range moves {
			for _, of := range indexTypes[:2] { // more entries than one batch of a shared write
				for range 5 { // threads run on a lower tier only now and then
					try(over(list(90), r.positions(90, 1100)), e, v, of)
				}
			}
			try(over(list(1000), half(1000)), e, v, nil)
			try(over(list(200), r.positions(200, 4500)), e, v, indexTypes[0])
			try(over(list(1100), by(all, -1)), e, v, nil)
			try(over(list(70, 90)).arranged(layouts{array: ColumnMajor}), e, v, nil)
		}
	}
	for _, e := range elements { // without leaves, long rows go to a copy or a fill
		for _, v := range moves {
			try(over(list(3, 50)).arranged(layouts{array: Padded}), e, v, nil)
			try(over(list(3, 50), ints(2, -3)), e, v, nil)
			try(over(list(3, 50), bools(1, 0, 1)), e, v, nil)
		}
	}
	for _, e := range kernelElements[1:] {
		for _, v := range accumulations {
			n := r.Between(70, 140)
			try(over(list(3, n)).arranged(layouts{array: Padded}), e, v, nil)
			try(over(list(3, n), r.positions(3, 5)), e, v, indexTypes[0])
		}
	}
	for _, tier := range isa.Available()[1:] {
		restore := isa.Force(tier)
		for _, use := range leafUses() {
			if !compared[use] {
				t.Errorf("never compared: %+v", use)
			}
		}
		restore()
	}
}
