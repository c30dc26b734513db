package props

import (
	"slices"
	"sync"
	"testing"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/walk"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// generatedKernels lists the kernels, as the comment on walk.KernelRun does.
func generatedKernels() map[walk.KernelRun]bool {
	kernels := map[walk.KernelRun]bool{}
	for cell := range ref.Cells(list(int(dtype.Count), int(nest.Mask)+1, nest.Ops, nest.MaxRank, 2)) {
		k := walk.KernelRun{Type: dtype.Type(cell[0]), Family: nest.Family(cell[1]), Op: nest.Op(cell[2]), Rank: cell[3] + 1, Narrow: cell[4] == 1}
		arithmetic := k.Op > nest.Write
		switch {
		case k.Family == nest.Slice && k.Op == nest.Read:
		case k.Narrow && (k.Op > nest.Add || k.Family == nest.Slice || k.Family == nest.Mask):
		case arithmetic && (k.Type == dtype.Other || k.Type == dtype.Bool || k.Rank == 1):
		default:
			kernels[k] = true
			if k.Family == nest.Pick && k.Op <= nest.Add && k.Rank == 2 { // one kernel, which every rank calls
				k.Pair, k.Rank = true, 0
				kernels[k] = true
			}
		}
	}
	return kernels
}

// nested draws work for one family whose loops cannot be merged: the planner
// would otherwise reduce nearly everything to rank 1 or 2.
func (r dice) nested(family nest.Family, loops, inner int) trial {
	shape := slices.Repeat(list(2), loops)
	shape[r.IntN(loops)]++
	shape[loops-1] = inner
	axis := r.IntN(loops)
	c := over(shape)
	switch family {
	case nest.Slice:
	case nest.Gather:
		c.shape = slices.Insert(shape, axis, OneOf(r, 3, 5))
		if inner == 2 || loops < 4 && r.OneIn(2) {
			c.shape[axis] = 100 // sparse enough that a mean groups its positions
		}
		c.index = index(selecting(ref.Gather, axis, ints(int64(r.IntN(c.shape[axis]-1)), -1)))
	case nest.Pick:
		c.index = index(selecting(ref.Pick, axis, r.positions(shape[axis], shape...)))
		if loops == 1 {
			c.shape = list(1000)
		}
	case nest.Mask:
		if axis < loops-1 || axis > 4 { // under more outer axes, a short mask becomes a list of positions
			axis = min(axis, 1)
		}
		if r.OneIn(2) { // a mask of rows
			c.shape = slices.Insert(slices.Clone(shape), loops-1, r.Between(2, 3))
		}
		mask := r.mask(c.shape[axis:loops]...)
		mask.Values[r.IntN(len(mask.Values))] = 1
		c.index = index(wrapping(ref.On, axis, mask))
	}
	return c
}

// paired draws n picks from a matrix, by two index arrays or by coordinates.
// The first entries are not negative, which the kernel has a loop of its own for.
func (r dice) paired(coordinates bool, n int) trial {
	shape := list(5, 7)
	i, j := r.positions(shape[0], n), r.positions(shape[1], n)
	var both []int64
	for k := range n {
		if k < n/2 {
			i.Values[k], j.Values[k] = int64(r.IntN(shape[0])), int64(r.IntN(shape[1]))
		}
		both = append(both, i.Values[k], j.Values[k])
	}
	if coordinates {
		return over(shape, selecting(ref.Coords, 0, shaped(ints(both...), n, 2)))
	}
	return over(shape, i, j)
}

func TestEveryKernelIsCompared(t *testing.T) {
	var mu sync.Mutex
	compared := map[walk.KernelRun]bool{}
	k, r := newChecker(t), newDice(SeedFor(t))
	k.trace = func(kernel walk.KernelRun) {
		mu.Lock()
		defer mu.Unlock()
		if kernel.Shared = false; kernel.Pair {
			kernel.Rank = 0
		}
		compared[kernel] = true
	}
	// Inner extents of 2, 3 and 4 have code of their own, and longer ones an unrolled loop with a tail.
	inners := list(2, 3, 4, 11)
	if testing.Short() {
		inners = inners[:1]
	}
	tested := slices.Concat(kernelElements, elementsNamed("pixel", "record"))
	narrowed := []verb{getInto, set, add} // the verbs whose kernels also read int32
	uses := slices.Concat(moves, accumulations, narrowed)
	for cell := range ref.Cells(list(len(tested), int(nest.Mask)+1, nest.MaxRank+1, len(uses), len(inners))) {
		e, family, loops, use := tested[cell[0]], nest.Family(cell[1]), cell[2]+1, cell[3]
		if !uses[use].appliesTo(e) || loops > nest.MaxRank && !r.OneIn(4) {
			continue
		}
		c := r.nested(family, loops, inners[cell[4]])
		c.element, c.verb, c.seed = e, uses[use], r.Uint64()
		c.layouts.array = OneOf(r, Stepped, Padded)
		if cell[4] == 0 {
			c.layouts.array = Stepped // leaves need contiguous rows, so this runs the Go loops
		}
		if c.indexType = indexTypes[0]; use >= len(uses)-len(narrowed) {
			c.indexType = indexTypes[1]
		}
		k.must(c)
	}
	for cell := range ref.Cells(list(len(tested), len(narrowed)+1, 2, 2)) {
		if e, v := tested[cell[0]], append(narrowed[:3:3], fill)[cell[1]]; v.appliesTo(e) {
			c := r.paired(cell[2] == 1, 9)
			c.element, c.verb, c.indexType, c.seed = e, v, indexTypes[cell[3]], r.Uint64()
			k.must(c)
		}
	}
	generated := generatedKernels()
	for kernel := range generated {
		if !compared[kernel] {
			t.Errorf("never compared: %+v", kernel)
		}
	}
	for kernel := range compared {
		if kernel.Leaf == nest.NoLeaf && !generated[kernel] {
			t.Errorf("ran, but is not in the list: %+v", kernel)
		}
	}
}
