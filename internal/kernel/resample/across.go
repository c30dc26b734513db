package resample

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/table"
)

// acrossFunc makes one row, or RowsAtOnce, a vector of sums at a time. A vector is one or more windows:
// runs of source bytes, as long as the leaf's Least, from which a shuffle picks a tap for each lane, or a pair for Bytes.
// Each turn weighs what is picked, and moves the windows on by advance.
//
// places has two ints for each window: its offsets in a row of src and of dst. For each vector, the table
// has the shuffle and then the weights of each turn. Lanes that a window does not use are stored too.
type acrossFunc func(dst, src, places, table unsafe.Pointer, dstStride, srcStride, rows, vectors, turns, advance, shift int)

const (
	// RowsAtOnce is how many rows a Table takes best together.
	RowsAtOnce = 4
	// Slack is how many bytes after each row a Table may write over.
	Slack = Line

	narrowWindow = 16
	// farApart is the bytes between the spans of neighbours from which two narrow windows hold as many as a wide one.
	farApart = 32
	// mostTerms bounds the lanes times the turns of a table, and so its memory.
	mostTerms = 1 << 19
)

// Table applies weights along rows, in which other axes, such as channels, may lie inside the one that is resized.
// It keeps its work for as long as it is given the same weights and layout. The zero Table is ready.
type Table struct {
	key     tableKey
	dims    []view.Dim
	offsets []int // in the source, of each element inside the axis; for Copy, of each byte
	rows    int   // how many it has been given
	leaf    *table.Leaf[acrossFunc]

	builtFor       *table.Leaf[acrossFunc]
	fits           bool // whether that leaf can keep its windows inside a row
	turns, advance int
	places         []int
	lanes          []lane
	table, shifted []byte
}

type tableKey struct {
	weights       *Weights
	version, from int
}

// lane is one sum of a row.
type lane struct {
	offset  int // of its first tap in the source
	weights int // where they start in the values
	early   int // the bytes of zeros to put before those, if it starts before its span so as to end inside the row
}

// Prepare sets t to make the elements from w.Spans[from] on, in so many more rows. The first of dims has
// their number and the stride of the source. The others are the source's axes inside that one.
func (t *Table) Prepare(w *Weights, from int, dims []view.Dim, rows int) {
	if key := (tableKey{w, w.version, from}); key != t.key || !slices.Equal(dims, t.dims) {
		t.key, t.dims, t.rows, t.builtFor = key, append(t.dims[:0], dims...), 0, nil
		t.offsets = appendOffsets(t.offsets[:0], dims[1:], 0, w.width/w.read())
	}
	// Building costs more than the Go loop takes for one row.
	if t.rows, t.leaf = min(t.rows+rows, 2), nil; t.rows < 2 {
		return
	}
	spans, step := t.spans(), max(dims[0].Stride, -dims[0].Stride)
	window, advance := Line, (spans[len(spans)-1].First-spans[0].First)*step
	if advance >= farApart*len(spans) || advance < 2*Line {
		window = narrowWindow
	}
	leaf := acrossLeaves[w.kind].For(window)
	if leaf != nil && leaf != t.builtFor {
		t.builtFor, t.fits = leaf, t.build(leaf.Least, leaf.Vector)
	}
	if t.fits {
		t.leaf = leaf
	}
}

func (t *Table) spans() []Span { return t.key.weights.Spans[t.key.from:][:t.dims[0].N] }

// read returns the bytes that one lane takes from a tap.
func (w *Weights) read() int {
	if w.kind == Copy {
		return 1
	}
	return w.width
}

// appendOffsets lists the positions of dims in row-major order, each with so many bytes from there.
func appendOffsets(offsets []int, dims []view.Dim, base, bytes int) []int {
	if len(dims) == 0 {
		for i := range bytes {
			offsets = append(offsets, base+i)
		}
		return offsets
	}
	for i := range dims[0].N {
		offsets = appendOffsets(offsets, dims[1:], base+i*dims[0].Stride, bytes)
	}
	return offsets
}

// Across makes so many rows of adjacent elements, each followed by Slack. A row of src starts with the first tap.
func (t *Table) Across(dst, src Rows, rows int) {
	for i := 0; i < rows; {
		n := 1
		if t.leaf == nil {
			t.acrossInGo(dst.At(i), src.At(i))
		} else {
			if rows-i >= RowsAtOnce {
				n = RowsAtOnce
			}
			vectors := len(t.places) / 2 * t.leaf.Least / t.leaf.Vector
			t.leaf.Run(dst.At(i), src.At(i), unsafe.Pointer(&t.places[0]), unsafe.Pointer(&t.table[0]),
				dst.Stride, src.Stride, n, vectors, t.turns, t.advance, t.key.weights.shift)
		}
		i += n
	}
}

func (t *Table) acrossInGo(dst, src unsafe.Pointer) {
	w, spans, step := t.key.weights, t.spans(), t.dims[0].Stride
	for c, offset := range t.offsets {
		to, from := Rows{unsafe.Add(dst, c*w.read()), len(t.offsets) * w.read()}, Rows{unsafe.Add(src, offset), step}
		switch w.kind {
		case Copy:
			for i, s := range spans {
				*(*byte)(to.At(i)) = *(*byte)(from.At(s.First - spans[0].First))
			}
		case Bytes:
			for i, s := range spans {
				*(*uint8)(to.At(i)) = sumBytes(from.At(s.First-spans[0].First), step, slice[int16](w.of(t.key.from+i), s.Count), w.shift)
			}
		case Float32:
			acrossFloats[float32](to, from, Rows{w.of(t.key.from), w.room}, spans)
		case Float64:
			acrossFloats[float64](to, from, Rows{w.of(t.key.from), w.room}, spans)
		}
	}
}

func acrossFloats[F float](dst, src, weights Rows, spans []Span) {
	for i, s := range spans {
		*(*F)(dst.At(i)) = canonical(sumFloats(src.At(s.First-spans[0].First), src.Stride, slice[F](weights.At(i), s.Count)))
	}
}

// build makes the table for a leaf with the given bytes in a window and in a vector. It reports whether it could.
func (t *Table) build(window, vector int) bool {
	w, spans, step := t.key.weights, t.spans(), t.dims[0].Stride
	together, laneBytes := 1, w.read() // the taps of a turn, and the size of their sum
	if w.kind == Bytes {
		together, laneBytes = 2, 4
	}
	taps := slices.MaxFunc(spans, func(a, b Span) int { return a.Count - b.Count }).Count
	t.turns, t.advance = (taps+together-1)/together, together*step
	taps = t.turns * together

	// A lane reads from below to above its offset. A window must start between lowest and highest to stay in the row on every turn.
	length, travel := spans[len(spans)-1].End()-spans[0].First, (t.turns-1)*t.advance
	below, above := min(0, (together-1)*step), max(0, (together-1)*step)+w.read()
	lowest := min(0, (length-1)*step) + slices.Min(t.offsets) - min(0, travel)
	highest := max(0, (length-1)*step) + slices.Max(t.offsets) + w.read() - window - max(0, travel)
	if taps > length || above-below > window || lowest > highest || len(spans)*len(t.offsets) > mostTerms/t.turns {
		return false
	}

	lanes := slices.Grow(t.lanes[:0], len(spans)*len(t.offsets))
	for i, s := range spans {
		first := min(s.First-spans[0].First, length-taps)
		early := (s.First - spans[0].First - first) * weightBytes[w.kind]
		for _, offset := range t.offsets {
			lanes = append(lanes, lane{first*step + offset, (t.key.from + i) * w.room, early})
		}
	}
	t.lanes, t.places = lanes, t.places[:0]
	for i := 0; i < len(t.lanes); {
		n, low := takeLanes(t.lanes[i:], window/laneBytes, window-(above-below))
		t.places = append(t.places, min(low+below, highest), i*w.read())
		i += n
	}
	for len(t.places)/2*window%vector != 0 { // an empty window, stored in the slack
		t.places = append(t.places, lowest, len(t.lanes)*w.read())
	}
	t.fill(window, vector, laneBytes)
	return true
}

// takeLanes returns how many of the first lanes, up to most, have offsets within reach of each other, and the lowest of those.
func takeLanes(lanes []lane, most, reach int) (n, low int) {
	low, high := lanes[0].offset, lanes[0].offset
	for ; n < min(most, len(lanes)); n++ {
		offset := lanes[n].offset
		if max(high, offset)-min(low, offset) > reach {
			break
		}
		low, high = min(low, offset), max(high, offset)
	}
	return n, low
}

// fill writes the shuffle and the weights of every window.
func (t *Table) fill(window, vector, laneBytes int) {
	w, size := t.key.weights, vector
	if w.kind != Copy {
		size += t.turns * vector
	}
	t.table = Aligned(t.table, len(t.places)/2*window/vector*size)
	clear(t.table)
	read, step, lanes := w.read(), t.dims[0].Stride, t.lanes
	for k := len(t.places)/2 - 1; k >= 0; k-- {
		start, first := t.places[2*k], t.places[2*k+1]/read
		entry := unsafe.Pointer(&t.table[k*window/vector*size+k*window%vector])
		for i, l := range lanes[first:] {
			switch to, pick := unsafe.Add(entry, i*laneBytes), uint32(l.offset-start); w.kind {
			case Copy:
				*(*byte)(to) = byte(pick)
			case Bytes: // 255 picks a zero, the upper half of a 16-bit tap
				spread(to, t.weightsOf(l), 0xff00ff00|pick|(pick+uint32(step))<<16, t.turns, vector)
			case Float32:
				spread(to, t.weightsOf(l), 0x03020100+0x01010101*pick, t.turns, vector)
			case Float64:
				spread(to, t.weightsOf(l), 0x0706050403020100+0x0101010101010101*uint64(pick), t.turns, vector)
			}
		}
		lanes = lanes[:first]
	}
}

// spread writes one lane of the shuffle, and then of each turn's weights.
func spread[L uint32 | uint64](to, weights unsafe.Pointer, picks L, turns, vector int) {
	*(*L)(to) = picks
	for turn := range turns {
		*at[L](to, (turn+1)*vector) = *at[L](weights, turn*int(unsafe.Sizeof(picks)))
	}
}

// weightsOf returns the weights of a lane, with zeros for the taps before and after its span.
func (t *Table) weightsOf(l lane) unsafe.Pointer {
	if l.early == 0 {
		return unsafe.Add(unsafe.Pointer(unsafe.SliceData(t.key.weights.values)), l.weights)
	}
	return t.shift(l)
}

func (t *Table) shift(l lane) unsafe.Pointer {
	t.shifted = Aligned(t.shifted, t.key.weights.room)
	clear(t.shifted)
	copy(t.shifted[l.early:], t.key.weights.values[l.weights:])
	return unsafe.Pointer(&t.shifted[0])
}
