package mask

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

const (
	// sections is how many pieces of the source are counted apart, so that
	// threads know where in the result each begins.
	sections = 16
	// blockSize is the most elements whose coordinates are sure to pack into 16
	// bits. The worst case is axes of length 5, which take 3 bits each.
	blockSize = 4096
	// longestTile is the elements in a tile of a transposed source, which needs many rows to use its cache lines.
	longestTile = 3 * walk.SmallTile

	intSize = int(unsafe.Sizeof(0))
)

// NonZero lists the coordinates of the elements that are not zero. The source is
// seen as a repetition of one block: its last axes, the first of them perhaps
// in part. A list of the block's packed coordinates is compressed by the mask,
// and the survivors are unpacked and offset by the block's own coordinates.
type NonZero struct {
	source  view.View
	element walk.Element
	test    typed.Step // makes a mask of the elements, unless they are one already
	repeats int        // how often broadcasting repeats each element
	walk    *walk.Walk
	listing bool              // which pass the walk makes
	used    int               // sections that have tiles
	starts  [sections + 1]int // the count before each section

	dst     unsafe.Pointer
	rows    int                // in dst
	axis    int                // the first axis of the block
	slice   int                // elements for each position of that axis
	reach   int                // positions of that axis in a block
	packed  *[blockSize]uint16 // apart, so that it is aligned
	packing [view.MaxRank]field
}

// field is where an axis's coordinate lies in an entry of packed.
type field struct{ shift, bits int }

var nonZeros = sync.Pool{New: func() any { return &NonZero{packed: new([blockSize]uint16)} }}

// CountNonZero makes the first pass over src, whose elements test compares with zero. The caller must Release z, even after an error.
func CountNonZero(test *typed.Step, src walk.Source) (z *NonZero, count int, err error) {
	z = nonZeros.Get().(*NonZero)
	z.element, z.test = src.Element, *test
	if src.Size() == 0 {
		return z, 0, nil
	}
	// A broadcast source may be vast, so its repeats wait until the result is known to fit.
	z.source.Distinct(&src.View)
	if err := view.CheckVisit(z.source.Dims(), int(src.Width)); err != nil {
		return z, 0, err
	}
	z.repeats = src.Size() / z.source.Size()
	count = z.repeats * z.countSections()
	z.source = src.View
	if count > 0 {
		err = view.CheckVisit(src.Dims(), int(src.Width))
	}
	return z, count, err
}

func (z *NonZero) countSections() int {
	z.endWalk()
	z.walk = walk.Over(&z.source)
	z.walk.Add(walk.Read, &z.source, z.element)
	z.walk.Merge()
	size := min(walk.SmallTile, max(blockSize, z.source.Size()/sections))
	if !z.source.Dense() {
		size = longestTile
	}
	z.walk.Cut(min(size, walk.LargeTile/int(z.source.Width)))
	z.used = z.walk.Group(sections)
	clear(z.starts[:])
	z.run(false, 0)
	for i := range z.used {
		z.starts[i+1] += z.starts[i]
	}
	return z.starts[z.used]
}

func (z *NonZero) endWalk() {
	if z.walk != nil {
		z.walk.End()
		z.walk = nil
	}
}

// Release ends the use of z.
func (z *NonZero) Release() {
	z.endWalk()
	z.source, z.dst = view.View{}, nil
	nonZeros.Put(z)
}

// run makes a pass that writes the given number of ints.
func (z *NonZero) run(listing bool, ints int) {
	z.listing = listing
	z.walk.Run(z, walk.Cost(z.source.Size(), 2*int(z.source.Width))+walk.Cost(ints, intSize))
}

// Run counts or lists some sections.
func (z *NonZero) Run(t *walk.Tile) {
	if z.listing {
		z.list(t)
		return
	}
	for buffer := t.Scratch(longestTile); t.Next(); {
		z.starts[t.Group()+1] += countRun(z.mask(t, buffer), t.Size(), 1)
	}
}

// mask returns the current tile as a mask, which it may make in buffer.
func (z *NonZero) mask(t *walk.Tile, buffer unsafe.Pointer) unsafe.Pointer {
	if z.source.Width == 1 && !z.source.Type.IsFloat() {
		return t.Dense(0)
	}
	z.test.Run(buffer, t.Dense(0), nil, nil, t.Size())
	return buffer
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
	z.pack()
	z.run(true, dst.Size())
}

// pack chooses the block, and lists its packed coordinates.
func (z *NonZero) pack() {
	dims := z.source.Dims()
	rank, size, shift := len(dims), 1, 0
	z.packed[0] = 0
	for axis, whole := rank-1, true; axis >= 0; axis-- {
		n := 1
		if whole {
			n = min(dims[axis].N, blockSize/size)
			z.axis, z.slice, z.reach, whole = axis, size, n, n == dims[axis].N
		}
		for done := 1; done < n; done *= 2 {
			typed.AddWords(z.packed[done*size:min(2*done, n)*size], z.packed[:], uint16(done<<shift))
		}
		width := bits.Len(uint(n - 1))
		z.packing[axis] = field{shift, width}
		size, shift = size*n, shift+width
	}
}

// lister is one thread's place in the result.
type lister struct {
	*NonZero
	fields    []typed.Fields
	words     []uint16
	next, end int // in rows of the result
}

func (z *NonZero) list(t *walk.Tile) {
	rank, buffer := z.source.Rank(), t.Scratch(longestTile)
	l := lister{NonZero: z, fields: walk.Scratch[typed.Fields](t, rank), words: walk.Scratch[uint16](t, blockSize+1)}
	for axis, f := range z.packing[:rank] {
		typed.SetField(l.fields, axis, f.shift, f.bits)
	}
	for section := -1; t.Next(); {
		if t.Group() != section {
			l.finishSection()
			section = t.Group()
			l.next, l.end = min(z.starts[section], z.rows), min(z.starts[section+1], z.rows)
			if section == z.used-1 {
				l.end = z.rows
			}
		}
		if l.next < l.end {
			l.add(z.mask(t, buffer), t.First(), t.Size())
		}
	}
	l.finishSection()
}

// finishSection clears the rows left unwritten, of which there are some only if the source has changed since it was counted.
func (l *lister) finishSection() {
	clear(unsafe.Slice((*int)(l.dst), l.end*len(l.fields))[l.next*len(l.fields):])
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
		done += size
		if count == 0 {
			continue
		}
		typed.SetBase(l.fields, l.axis, inner/block*l.reach)
		for axis := l.axis - 1; axis >= 0; axis-- {
			typed.SetBase(l.fields, axis, outer%dims[axis].N)
			outer /= dims[axis].N
		}
		dst := unsafe.Add(l.dst, l.next*len(dims)*intSize)
		typed.Spread.For(count)(dst, unsafe.Pointer(&l.words[0]), unsafe.Pointer(&l.fields[0]), nil, count, uint64(len(dims)), 0, 0)
		l.next += count
	}
}

// compress keeps in l.words those of packed[skip:][:n] whose element, from mask[start], is not zero.
func (l *lister) compress(mask unsafe.Pointer, start, skip, n int) int {
	mask = unsafe.Add(mask, start)
	whole := n - n%typed.PackStep
	count := typed.Compress.For(whole)(unsafe.Pointer(&l.words[0]), mask, unsafe.Pointer(&l.packed[skip]), whole)
	if whole < n {
		count += typed.Compress.Go(unsafe.Pointer(&l.words[count]), unsafe.Add(mask, whole), unsafe.Pointer(&l.packed[skip+whole]), n-whole)
	}
	return count
}
