// Package nd gives Go NumPy's indexing: slice, gather, pick and mask, for
// reading and for writing.
//
//	a, err := nd.FromSlice(data, 5, 2)            // wraps data, no copy
//	v, err := a.Get(nd.Slice(1, 4), nd.Point(-1)) // a[1:4, -1], a view
//	r, err := a.Get(nd.Ints(1, 2, 4))             // a[[1, 2, 4]], a copy
//	p, err := a.Get(nd.Pick(1, labels))           // one element from each row
//	m, err := a.GetInto(buf, nd.Mask(keep))       // a[keep], with no allocation
//	err = a.Fill(0, nd.S("{}, ::-1", rows))       // a[rows, ::-1] = 0
//
// # Arrays
//
// An [Array] views a buffer of any element type, as a slice does. [FromSlice],
// [Vector], [FromStrides] and [FromBytes] wrap memory that you have, and [Zeros],
// [Full] and [Arange] make more. Axes and positions may be negative, to count
// from the end. Each function says whether it gives a view or a copy.
//
// An Array works with fmt's verbs, encoding/json, encoding/gob and go-cmp: see
// [Array.Format], [Array.MarshalJSON], [Array.GobEncode] and [Array.Equal].
//
// # Indexes
//
// An index is a list of [Index] values that follows NumPy's rules. Its items are
// [Point], [Slice], [From], [To], [All], [Ellipsis], [NewAxis], [Ints], [Indices],
// [Bools] and [Mask]. [S] and [Parse] read them from NumPy's notation.
//
// A selector describes a whole index, and stands alone in a call: [Gather],
// [Pick], [PickBroadcast], [Coords], [On], [Flat] and [Outer].
//
// # Verbs
//
// Every index works with every verb. [Array.Get] and [Array.GetInto] read.
// [Array.Set], [Array.Fill], [Array.SetScalar], [Array.Update] and [Accumulate]
// write. [Resolve] finds the shape of a result without any data.
//
// # Masks, positions and joins
//
// [Greater] and the other comparisons, [And], [Not] and [SequenceMask] make masks.
// [NonZero], [ArgMax], [TopK], [BottomK], [ArgSort] and [Unravel] make positions.
// [Concat], [Stack], [Array.Split] and [List] join and divide arrays.
//
// # Sorting, searching and groups
//
// [Sort] orders an axis, and [SearchSorted] and [IsIn] look values up. [Unique] and
// [UniqueAlong] find groups, and [ReduceBy] combines the rows of each, as for its mean.
//
// # Rearranging
//
// [Array.Windows] and [Array.Diagonal] give views. [Array.Pad], [Array.Extend], [Array.Roll],
// [Array.Tile], [Array.Repeat] and [Array.Rearrange], which takes einops' patterns, copy.
//
// # Arithmetic
//
// Package [github.com/ndkernel/ndkernel/calc] scales, compares and reduces arrays between indexing steps.
//
// # Memory
//
// Views allocate nothing. To reuse the memory of copies, give a buffer to a form
// such as [Array.GetInto], or make a round of calls in a [Workspace].
//
// # Guarantees
//
//   - A write that fails changes nothing.
//   - Operands may overlap: the result is as if they had been copied first.
//   - Among repeated positions the last in row-major order wins, on every CPU and thread count.
//   - A position out of range is an error. Only slice bounds clamp.
//   - Goroutines may share an array to read it, or to write different elements.
//   - Every error is an [*Error]. Only a function without an error result panics, and [Catch] stops that.
package nd
