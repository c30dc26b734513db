package tiled

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/lanes"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
	"github.com/ndkernel/ndkernel/internal/op/engine"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
)

const (
	// sections is how many pieces of the source are counted apart, so that
	// threads know where in the result each begins.
	sections = 16
	// blockSize is the most elements whose coordinates are sure to pack into 16
	// bits. The worst case is axes of length 5, which take 3 bits each.
	blockSize = 4096
)

// NonZero lists the coordinates of the elements that are not zero. The source is
// seen as a repetition of one block: its last axes, the first of them perhaps
// in part. A table of the block's packed coordinates is compressed by the mask,
// and the survivors are unpacked and offset by the block's own coordinates.
type NonZero struct {
	source  view.View
	element engine.Element
	sieve   loops.Sieve
	direct  bool // whether the sieve reads the elements themselves, with no mask
	repeats int  // how often broadcasting repeats each element
	tiling
	starts [sections + 1]int // the count before each section

	dst     unsafe.Pointer
	rows    int                // in dst
	axis    int                // the first axis of the block
	slice   int                // elements for each position of that axis
	reach   int                // positions of that axis in a block
	table   *[blockSize]uint16 // apart, so that it is aligned
	packing [view.MaxRank]field
}

// field is where an axis's coordinate lies in an entry of the table.
type field struct{ shift, bits int }

var (
	nonZeros      = sync.Pool{New: func() any { return &NonZero{table: new([blockSize]uint16)} }}
	sharedNonZero shared[nonZeroPass]
)

// CountNonZero makes the first pass over src. The caller must Release the result.
func CountNonZero(sieve *loops.Sieve, src Source) (z *NonZero, count int) {
	z = nonZeros.Get().(*NonZero)
	_, isLeaf := sieve.Test.Vector(blockSize)
	z.element, z.sieve, z.direct = src.Element, *sieve, !isLeaf && sieve.Count != nil
	if src.Size() == 0 {
		return z, 0
	}
	// A broadcast source may be vast, so its repeats wait until the result is known to fit.
	z.source.Distinct(&src.View)
	z.repeats = src.Size() / z.source.Size()
	count = z.repeats * z.countSections()
	z.source = src.View
	return z, count
}

func (z *NonZero) countSections() int {
	z.set(&z.source)
	size := min(tileBytes, max(blockSize, z.source.Size()/sections))
	if !z.v[0].Dense() { // a transposed source needs many rows to use its cache lines
		size = len(scratch{}.tiles) * tileBytes
	}
	z.cutRowMajor(min(size, runBytes/int(z.source.Width)))
	clear(z.starts[:])
	z.run((*NonZero).count, 0)
	for i := range sections {
		z.starts[i+1] += z.starts[i]
	}
	return z.starts[sections]
}

// Release ends the use of z.
func (z *NonZero) Release() {
	z.source, z.v[0], z.dst = view.View{}, view.View{}, nil
	nonZeros.Put(z)
}

// used returns the number of sections that have tiles.
func (z *NonZero) used() int { return min(sections, z.tiles) }

// nonZeroPass is a pass over ranges of sections.
type nonZeroPass struct {
	z    *NonZero
	pass func(z *NonZero, lo, hi int)
}

func (p *nonZeroPass) do(lo, hi int) { p.pass(p.z, lo, hi) }

// run does a pass that writes the given number of ints.
func (z *NonZero) run(pass func(z *NonZero, lo, hi int), ints int) {
	job, units := nonZeroPass{z, pass}, z.used()
	if !sharedNonZero.split(&job, (*nonZeroPass).do, units, cost(z.source.Size(), 2*int(z.source.Width))+cost(ints, intSize)) {
		job.do(0, units)
	}
}

// masks visits the tiles of a section as masks, or as they are if z.direct.
func (z *NonZero) masks(section int, s *scratch, visit func(mask unsafe.Pointer, first, n int)) {
	var tile grid
	lo, hi := parallel.Range(z.tiles, section, z.used())
	for t := lo; t < hi; t++ {
		first, v := z.tile(&tile, t), &tile.v[0]
		if !v.Dense() {
			s.stage(z.element, v, unsafe.Pointer(&s.rows))
		}
		mask := v.Data
		if z.sieve.Count != nil && !z.direct {
			mask = unsafe.Pointer(&s.tiles)
			z.sieve.Test.Run(mask, v.Data, nil, nil, v.Size())
		}
		visit(mask, first, v.Size())
	}
}

func (z *NonZero) count(lo, hi int) {
	s := newScratch()
	defer s.release()
	for section := lo; section < hi; section++ {
		count := 0
		z.masks(section, s, func(mask unsafe.Pointer, _, n int) {
			if z.direct {
				count += z.sieve.Count(mask, n, z.sieve.Value)
				return
			}
			v := view.View{Data: mask, Width: 1, Type: dtype.Bool}
			v.SetRank(1)[0] = view.Dim{N: n, Stride: 1}
			count += engine.Count(&v)
		})
		z.starts[section+1] = count
	}
}

// List makes the second pass, and writes the coordinates to dst.
func (z *NonZero) List(dst *view.View) {
	if dst.Size() == 0 {
		return
	}
	if z.repeats > 1 {
		z.countSections()
	}
	z.dst, z.rows = dst.Data, dst.Dims()[0].N
	z.tabulate()
	z.run((*NonZero).list, dst.Size())
}

// tabulate chooses the block, and fills the table.
func (z *NonZero) tabulate() {
	dims := z.source.Dims()
	rank, size, shift := len(dims), 1, 0
	z.table[0] = 0
	for axis, whole := rank-1, true; axis >= 0; axis-- {
		n := 1
		if whole {
			n = min(dims[axis].N, blockSize/size)
			z.axis, z.slice, z.reach, whole = axis, size, n, n == dims[axis].N
		}
		for done := 1; done < n; done *= 2 {
			loops.AddWords(z.table[done*size:min(2*done, n)*size], z.table[:], uint16(done<<shift))
		}
		width := bits.Len(uint(n - 1))
		z.packing[axis] = field{shift, width}
		size, shift = size*n, shift+width
	}
}

// lister is one thread's place in the result.
type lister struct {
	*NonZero
	s         *scratch
	next, end int // in rows of the result
}

func (z *NonZero) list(lo, hi int) {
	s, rank := newScratch(), z.source.Rank()
	defer s.release()
	l := lister{NonZero: z, s: s}
	for axis, f := range z.packing[:rank] {
		lanes.SetField(s.fields[:rank], axis, f.shift, f.bits)
	}
	for section := lo; section < hi; section++ {
		// Even if the source has changed since it was counted, exactly the result is written.
		l.next, l.end = min(z.starts[section], z.rows), min(z.starts[section+1], z.rows)
		if section == z.used()-1 {
			l.end = z.rows
		}
		if l.next < l.end {
			z.masks(section, s, l.add)
		}
		clear(unsafe.Slice((*int)(z.dst), l.end*rank)[l.next*rank:])
	}
}

// add lists the n elements from row-major position first.
func (l *lister) add(mask unsafe.Pointer, first, n int) {
	dims := l.source.Dims()
	block, span := l.reach*l.slice, dims[l.axis].N*l.slice
	for done := 0; done < n; {
		outer, inner := (first+done)/span, (first+done)%span
		skip := inner % block
		size := min(n-done, block-skip, span-inner)
		count := min(l.compress(mask, done, skip, size), l.end-l.next)
		if done += size; count == 0 {
			continue
		}
		lanes.SetBase(l.s.fields[:len(dims)], l.axis, inner/block*l.reach)
		for axis := l.axis - 1; axis >= 0; axis-- {
			lanes.SetBase(l.s.fields[:len(dims)], axis, outer%dims[axis].N)
			outer /= dims[axis].N
		}
		// Any eight rows fill whole cache lines, so a long run starts again on one.
		const group = 8
		aligned := 0
		if count >= 16*group {
			l.spread(0, group)
			aligned = -l.next & (group - 1)
		}
		l.spread(aligned, count)
		l.next += count
	}
}

// spread unpacks words lo to hi to their rows, counted from l.next.
func (l *lister) spread(lo, hi int) {
	rank := l.source.Rank()
	dst := unsafe.Add(l.dst, (l.next+lo)*rank*intSize)
	loops.Spread.For(hi-lo)(dst, unsafe.Pointer(&l.s.words[lo]), unsafe.Pointer(&l.s.fields), nil, hi-lo, uint64(rank), 0, 0)
}

// compress keeps in l.s.words those of table[skip:][:n] whose element, from mask[start], is not zero.
func (l *lister) compress(mask unsafe.Pointer, start, skip, n int) int {
	if l.direct {
		x := unsafe.Add(mask, start*int(l.source.Width))
		return l.sieve.Compress(unsafe.Pointer(&l.s.words), x, unsafe.Pointer(&l.table[skip]), n, l.sieve.Value)
	}
	mask = unsafe.Add(mask, start)
	whole := n - n%lanes.PackStep
	count := loops.Compress.For(whole)(unsafe.Pointer(&l.s.words), mask, unsafe.Pointer(&l.table[skip]), whole)
	if whole < n {
		count += loops.Compress.Go(unsafe.Pointer(&l.s.words[count]), unsafe.Add(mask, whole), unsafe.Pointer(&l.table[skip+whole]), n-whole)
	}
	return count
}
