package group

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/kernel/totals"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// This file combines the rows of each group in totals that may be wider than the elements.

const (
	totalTile     = walk.SmallTile / 8 // how many values are widened at a time
	vectorColumns = 8                  // the shortest row that repays a call of a leaf

	maxBlocks    = 8
	blockSize    = 32 << 10 // the fewest elements in a block of rows
	rowsPerGroup = 8        // in a block, at least, so that adding up the blocks costs little
)

// Reduction is a way of combining rows.
type Reduction uint8

// The reductions.
const (
	Sum Reduction = iota
	Product
	Mean
	Min // these two are for rows that SuitsExtremes
	Max
)

func (r Reduction) isExtreme() bool { return r == Min || r == Max }

func (j *summing) extreme() totals.Extreme {
	return totals.NewExtreme(j.of.IsFloat(), j.reduction == Min)
}

// SuitsExtremes reports whether Reduce takes the Min or Max of src into so many groups and columns. Wide totals pay
// where a narrow one would hold up the next row, or be converted for each. Other rows are faster in their own type.
func SuitsExtremes(src *view.View, groups, columns int) bool {
	few := columns == 1 || src.Type.IsSmallFloat() && columns*int(src.Width) < 8
	return few && groups <= src.Dims()[0].N && (src.Type.IsFloat() || src.Type.IsInteger() && src.Width < 8)
}

// Wide is the arithmetic in the widest type of a class, int64 or float64. A uint64 keeps its bits.
type Wide struct {
	From, To typed.Step // the elements' type
	Add      *numeric.Step
}

// summing is what to do with the rows.
type summing struct {
	Wide
	Members
	reduction Reduction
	of        dtype.Type
	columns   int

	totals unsafe.Pointer // a float64, an int64 or an Int128 for each column of each group
	counts []int          // of each group's rows, for a mean or a product
	own    bool           // the totals are the result itself, in the elements' type
	huge   bool           // they are Int128
	limit  int64          // a larger value might overflow totals that are int64, or 0 if the type has none such
	scale  float64        // multiplies each float first, unless it is 0

	divisors *divisors // scratch memory for finishFloats
}

// totalJob takes its operand 0 into the totals.
type totalJob struct {
	summing
	rows   walk.Rows   // along the first axis; the walk is over the columns
	blocks int         // of rows; each has totals and counts, one after another
	src    walk.Source // if there are several

	// Either of these stops the work.
	badGroup, needsHuge atomic.Bool
}

var totalJobs walk.Pool[totalJob]

// Reduce sets each row of dst from the rows of src in that group, or to 0 if there
// are none. Both are real and not empty. An integer result is exact, or else an error.
// A sum of float32 or float64 stays in that type, and SumsFloats must allow it.
func Reduce(r Reduction, wide Wide, dst *view.View, src *walk.Source, m Members) (err error) {
	var loan alloc.Loan
	j, size := totalJobs.Get(), dst.Size()
	defer loan.Return()
	defer totalJobs.Put(j)
	j.Wide, j.Members, j.reduction, j.of, j.columns = wide, m, r, dst.Type, size/m.N
	j.huge = j.of.IsInteger() && r == Product
	if j.own = r == Sum && j.of.IsFloat() && !j.of.IsSmallFloat(); j.own {
		j.totals = dst.Data
	}
	if j.of.IsInteger() && !j.huge && !r.isExtreme() && (j.of.Width() == 8 || len(m.Of) >= math.MaxInt32) {
		j.limit = math.MaxInt64 / int64(len(m.Of))
	}
	if j.suitsGroups() && hasDenseRows(&src.View) {
		if done, err := j.byGroups(dst, src, &loan); done || err != nil {
			return err
		}
	}
	if err = j.gather(src, &loan); err == nil && j.needsHuge.Swap(false) {
		j.huge, j.limit = true, 0
		err = j.gather(src, &loan)
	}
	if err != nil || j.own {
		return err
	}
	results := j.totals
	j.divisors = (*divisors)(loan.Borrow(int(unsafe.Sizeof(divisors{}))))
	switch {
	case r.isExtreme():
		j.extreme().Finish(totalsOf[int64](&j.summing))
	case j.of.IsInteger():
		err = j.finishIntegers()
	case j.finishFloats():
		err = j.rescue(src, &loan)
	}
	for i, n := 0, walk.LargeTile/8; i < size && err == nil; i += n {
		j.To.Run(unsafe.Add(dst.Data, i*int(dst.Width)), unsafe.Add(results, 8*i), nil, nil, min(n, size-i))
	}
	return err
}

// SumsFloats reports whether Reduce takes a sum of rows of float32 or float64, which have so many columns.
func SumsFloats(src *view.View, columns int) bool {
	return columns <= totals.FewColumns || columns >= longRow && hasDenseRows(src)
}

func totalsOf[T any](j *summing) []T { return unsafe.Slice((*T)(j.totals), j.N*j.columns) }

// gather makes new totals of src. Where there are many more rows than groups, blocks of rows get totals of
// their own, so that threads can share them. The shape alone decides that, and with it the order of the sums.
func (j *totalJob) gather(src *walk.Source, loan *alloc.Loan) (err error) {
	width, size := 8, j.N*j.columns
	if j.blocks = 1; j.huge {
		width = 16
	} else if !j.own && j.reduction != Product && !j.suitsGroups() {
		j.blocks = max(min(src.Size()/blockSize, len(j.Of)/rowsPerGroup/j.N, maxBlocks), 1)
	}
	if j.own {
		width = j.of.Width()
	} else if j.totals, err = loan.BorrowScratch(j.blocks*size, width); err != nil {
		return err
	}
	if j.reduction == Mean || j.reduction == Product {
		if j.counts, err = sorting.Borrow[int](loan, j.blocks*j.N); err != nil {
			return err
		}
	}
	switch sorting.Zero(j.counts); {
	case j.reduction.isExtreme():
		setAll(unsafe.Slice((*int64)(j.totals), j.blocks*size), totals.NoKey)
	case j.reduction != Product:
		sorting.Zero(unsafe.Slice((*int32)(j.totals), j.blocks*size*(width/4)))
	case j.huge:
		setAll(totalsOf[arith.Int128](&j.summing), arith.Int128{Lo: 1})
	default:
		setAll(totalsOf[float64](&j.summing), 1)
	}
	if j.blocks == 1 {
		j.walkColumns(src)
	} else {
		j.walkBlocks(src)
	}
	if j.badGroup.Load() {
		return j.Check()
	}
	return nil
}

// walkColumns takes in all the rows, in order. Threads share the columns, if there are very many.
func (j *totalJob) walkColumns(src *walk.Source) {
	j.rows = walk.StartRows(src, 0)
	defer j.rows.End()
	j.rows.Cut(totalTile)
	j.rows.Run(j, walk.Cost(src.Size(), 16))
}

func (j *totalJob) walkBlocks(src *walk.Source) {
	j.src = *src
	w := walk.Start(len(j.Of))
	defer w.End()
	w.CutTo(walk.CeilDiv(len(j.Of), j.blocks))
	w.Run((*blockJob)(j), walk.Cost(src.Size(), 16))
	for block, size := 1, j.N*j.columns; block < j.blocks; block++ {
		if j.reduction.isExtreme() {
			first := totalsOf[int64](&j.summing)
			for i, key := range unsafe.Slice((*int64)(unsafe.Add(j.totals, 8*block*size)), size) {
				first[i] = max(first[i], key)
			}
			continue
		}
		for i := 0; i < size; i += totalTile {
			to := unsafe.Add(j.totals, 8*i)
			j.Add.Run(to, to, unsafe.Add(to, 8*block*size), min(totalTile, size-i), 1, 0, 0, 0)
		}
		for g := 0; g < j.N && j.counts != nil; g++ {
			j.counts[g] += j.counts[block*j.N+g]
		}
	}
}

// blockJob is a totalJob whose tiles are blocks of rows.
type blockJob totalJob

func (j *blockJob) Run(t *walk.Tile) {
	part := totalJobs.Get()
	defer totalJobs.Put(part)
	for t.Next() {
		first, rows := t.First(), t.Size()
		part.summing = j.summing
		part.Of, part.totals = j.Of[first:first+rows], unsafe.Add(j.totals, 8*t.Number*j.N*j.columns)
		if j.counts != nil {
			part.counts = j.counts[t.Number*j.N:][:j.N]
		}
		src := walk.Source{Element: j.src.Element}
		copy(src.Derive(&j.src.View, j.src.Rank()), j.src.Dims())
		src.Data, src.Dims()[0].N = unsafe.Add(src.Data, first*src.Dims()[0].Stride), rows
		part.walkColumns(&src)
	}
	j.badGroup.CompareAndSwap(false, part.badGroup.Load())
	j.needsHuge.CompareAndSwap(false, part.needsHuge.Load())
}

func setAll[T any](s []T, v T) {
	for i := range s {
		s[i] = v
	}
}

func (j *totalJob) Run(t *walk.Tile) {
	buffer := t.Scratch(8 * totalTile)
	for t.Next() {
		o, columns := &t.Operands[0], t.Size()
		dense, batch := o.IsDense(), totalTile/columns
		for row, n := 0, 0; row < len(j.Of); row += n {
			n = min(batch, len(j.Of)-row)
			x := unsafe.Add(o.Data, row*j.rows.Step)
			if !dense || n > 1 && j.rows.Step != columns*o.Width {
				x = j.rows.Columns(t, row, n)
			}
			if j.widens() {
				x = j.widen(buffer, x, n*columns)
			}
			if j.mayOverflow(x, n*columns) {
				j.needsHuge.Store(true)
				return
			}
			if !j.take(j.Of[row:row+n], x, t.First(), columns) {
				j.badGroup.Store(true)
				return
			}
		}
	}
}

// takesSingles reports whether the values are float32s that are widened as they are added.
func (j *summing) takesSingles() bool { return j.of == dtype.Float32 && j.reduction == Mean }

// widens reports whether the values go through widen before they are combined.
func (j *summing) widens() bool {
	return !j.own && !j.takesSingles() && (j.of.Width() < 8 || j.scale != 0)
}

// adder returns the loop that adds rows of values to the totals, unless those are huge.
func (j *summing) adder() *totals.RowAdder {
	switch {
	case j.of.IsInteger():
		return &totals.AddInt64s
	case j.takesSingles():
		return &totals.AddWidened
	case j.of == dtype.Float32:
		return &totals.AddFloat32s
	}
	return &totals.AddFloat64s
}

// widen sets n wide values at dst from the elements at x, and returns dst.
func (j *summing) widen(dst, x unsafe.Pointer, n int) unsafe.Pointer {
	if j.scale == 0 {
		j.From.Run(dst, x, nil, nil, n)
		return dst
	}
	for i, v := range unsafe.Slice((*float64)(x), n) {
		unsafe.Slice((*float64)(dst), n)[i] = v * j.scale
	}
	return dst
}

// mayOverflow reports whether any of the n wide values at x is so large that an int64 might not hold a sum of such.
func (j *summing) mayOverflow(x unsafe.Pointer, n int) bool {
	if j.limit == 0 {
		return false
	}
	least, most := sorting.Bounds(unsafe.Slice((*int64)(x), n))
	return most > j.limit || least < -j.limit || least < 0 && !j.of.IsSigned()
}

// take combines a row of values at x for each of the groups with the totals, from the first
// column. It reports false if a group is out of range.
func (j *totalJob) take(groups []int64, x unsafe.Pointer, first, columns int) bool {
	n, stride, size := uint64(j.N), j.columns, len(groups)*columns
	if j.reduction.isExtreme() {
		return j.extreme().Take(totalsOf[int64](&j.summing), unsafe.Slice((*int64)(x), size), groups, n)
	}
	if j.reduction != Product && !j.huge && stride <= totals.FewColumns {
		switch {
		case j.of.IsInteger():
			return totals.AddFew[int64, int64](j.totals, x, groups, n, columns, j.counts)
		case j.own && j.of == dtype.Float32:
			return totals.AddFew[float32, float32](j.totals, x, groups, n, columns, j.counts)
		case j.takesSingles():
			return totals.AddFew[float64, float32](j.totals, x, groups, n, columns, j.counts)
		}
		return totals.AddFew[float64, float64](j.totals, x, groups, n, columns, j.counts)
	}
	for i := 0; i < len(groups) && first == 0; i++ {
		if g := groups[i]; uint64(g) < uint64(len(j.counts)) {
			j.counts[g]++
		}
	}
	var floats []float64
	var ints []int64
	if !j.takesSingles() {
		floats, ints = unsafe.Slice((*float64)(x), size), unsafe.Slice((*int64)(x), size)
	}
	switch {
	case j.huge:
		signed, isProduct := j.of.IsSigned(), j.reduction == Product
		return totals.Combine(totalsOf[arith.Int128](&j.summing)[first:], ints, groups, n, stride, func(total arith.Int128, v int64) arith.Int128 {
			if isProduct {
				return totals.Times(total, arith.Widen(v, signed))
			}
			return total.Add(arith.Widen(v, signed))
		})
	case j.reduction == Product:
		return totals.Combine(totalsOf[float64](&j.summing)[first:], floats, groups, n, stride, func(total, v float64) float64 { return total * v })
	case columns >= vectorColumns:
		add, rowBytes := j.adder().For(columns), 8*columns
		if j.takesSingles() {
			rowBytes /= 2
		}
		for i, g := range groups {
			if uint64(g) >= n {
				return false
			}
			to := unsafe.Add(j.totals, 8*(int(g)*stride+first))
			add(to, to, unsafe.Add(x, i*rowBytes), nil, nil, nil, 1, columns)
		}
		return true
	case j.takesSingles():
		return totals.Add(totalsOf[float64](&j.summing)[first:], unsafe.Slice((*float32)(x), size), groups, n, stride)
	case j.of.IsInteger():
		return totals.Add(totalsOf[int64](&j.summing)[first:], ints, groups, n, stride)
	}
	return totals.Add(totalsOf[float64](&j.summing)[first:], floats, groups, n, stride)
}
