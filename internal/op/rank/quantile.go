package rank

import (
	"math"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// quantileJob selects from each row of some keys.
type quantileJob struct {
	order    typed.Order
	n, below int     // the length of a row, and the rank of the element at or below the quantile
	fraction float64 // of the way from that to the next
}

var quantileJobs walk.Pool[quantileJob]

// Quantile sets each element of dst to the quantile q, from 0 to 1, of the next row of src in row-major order.
// They are float32s or float64s, and not empty. It interpolates between two elements, and gives NaN if the row has one.
func Quantile(dst *view.View, src *walk.Source, q float64) error {
	if src.Width == 4 {
		return quantile[int32](Ascending[float32](), dst, src, q)
	}
	return quantile[int64](Ascending[float64](), dst, src, q)
}

func quantile[K sorting.Key](k Keyer, dst *view.View, src *walk.Source, q float64) error {
	var loan alloc.Loan
	defer loan.Return()
	keys, err := AllKeys[K](&k, src, &loan)
	if err != nil {
		return err
	}
	rows, width := dst.Size(), int(dst.Width)
	n := len(keys) / rows
	below, fraction := math.Modf(q * float64(n-1))
	j, w := quantileJobs.Get(), walk.Start(rows)
	defer quantileJobs.Put(j)
	defer w.End()
	*j = quantileJob{k.Order, n, int(below), fraction}
	w.AddLayout(walk.Written, dst.Data, []view.Dim{{N: rows, Stride: width}}, width)
	w.AddLayout(walk.Read, unsafe.Pointer(&keys[0]), []view.Dim{{N: rows, Stride: n * width}}, width)
	w.Cut(max(walk.SmallTile/width/n, 1))
	const passes = 8 // over the keys, in all
	w.Run(j, walk.Cost(len(keys), passes*width))
	return nil
}

func (j *quantileJob) Run(t *walk.Tile) {
	spare := t.Scratch(sorting.SpareBytes)
	for t.Next() {
		if j.order.Width == 4 {
			quantilesOfTile[float32](j, sorting.NewSorter[int32](spare), t)
		} else {
			quantilesOfTile[float64](j, sorting.NewSorter[int64](spare), t)
		}
	}
}

func quantilesOfTile[F float32 | float64, K sorting.Key](j *quantileJob, s sorting.Sorter[K], t *walk.Tile) {
	results, keys := unsafe.Slice((*F)(t.Operands[0].Data), t.Size()), unsafe.Slice((*K)(t.Operands[1].Data), t.Size()*j.n)
	element := func(key K) float64 {
		if j.order.Width == 4 {
			return float64(math.Float32frombits(uint32(j.order.Bits(int64(key)))))
		}
		return math.Float64frombits(j.order.Bits(int64(key)))
	}
	for i := range results {
		row := keys[i*j.n:][:j.n]
		s.Select(row, j.below+1)
		low := row[j.below]
		high, greatest := sorting.Bounds(row[min(j.below+1, j.n-1):])
		if int64(greatest) == j.order.Greatest() {
			results[i] = F(math.Float32frombits(arith.NaN32))
		} else {
			results[i] = F(between(element(low), element(high), j.fraction))
		}
	}
}

// between goes a fraction of the way from a to b. It starts from the nearer, as NumPy does. An infinite end wins, unless it has no share.
func between(a, b, fraction float64) float64 {
	switch gap := b - a; {
	case fraction == 0 || a == b:
		return a
	case math.IsInf(a, 0) && math.IsInf(b, 0):
		return math.Float64frombits(arith.NaN64)
	case math.IsInf(gap, 0):
		return float64(a*(1-fraction)) + float64(b*fraction)
	case fraction < 0.5:
		return a + float64(gap*fraction)
	default:
		return b - float64(gap*(1-fraction))
	}
}
