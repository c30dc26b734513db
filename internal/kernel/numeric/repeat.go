package numeric

import (
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"
)

// The leaves of Repeat, by the rows that they take.
const (
	longRepeats  = iota
	shortRepeats // of fewer than 8 elements, in whole batches
	repeatShapes
)

// Repeat fills each of the dense rows of dst with one element: dst[r*n+i] = x[r].
func (l *Loops) Repeat(dst, x unsafe.Pointer, n, rows int) {
	stride, done := n*l.width, 0
	if n < 8 {
		if leaf := l.repeatLeaves[shortRepeats].For(rows); leaf != nil {
			leaf.Run(dst, x, n, rows&^(batch-1), stride)
			if last := rows - batch; rows%batch != 0 {
				leaf.Run(unsafe.Add(dst, last*stride), unsafe.Add(x, last*l.width), n, batch, stride)
			}
			return
		}
	}
	// This leaf stores whole vectors, which run on into the rows that follow. So it leaves out the last few.
	if leaf := l.repeatLeaves[longRepeats].Peek(rows); leaf != nil {
		if done = max(rows-(leaf.Vector+stride-2)/stride, 0); done > 0 {
			l.repeatLeaves[longRepeats].For(rows).Run(dst, x, n, done, stride)
		}
	}
	if done < rows {
		l.repeatTwin(unsafe.Add(dst, done*stride), unsafe.Add(x, done*l.width), n, rows-done, stride)
	}
}

// repeat stores eight bytes at a time, wherever they end inside dst.
func repeat[T constraints.Unsigned](dst, x unsafe.Pointer, n, rows, stride int) {
	for r, v := range slice[T](x, rows) {
		start := r * stride
		if start+stride+7 > rows*stride {
			for i := range n {
				*at[T](dst, r*n+i) = v
			}
			continue
		}
		word := uint64(v) * (math.MaxUint64 / uint64(^T(0)))
		for i := start; i < start+stride; i += 8 {
			*(*[8]byte)(unsafe.Add(dst, i)) = *(*[8]byte)(unsafe.Pointer(&word))
		}
	}
}
