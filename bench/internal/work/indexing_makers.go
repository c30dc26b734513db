package work

import (
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/plain"
	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// bindMaker sets the loops of a job whose one result has size() elements.
func bindMaker[U any](j *indexing, size func() int, loop func(out []U)) (buf []U) {
	buf = make([]U, size())
	j.v = recast[byte](buf)
	j.Loop[Reuse], j.byLoop[Reuse] = func() { loop(buf) }, j.v
	j.Loop[Alloc] = func() {
		out := make([]U, size())
		loop(out)
		j.byLoop[Alloc] = recast[byte](out)
	}
	return buf
}

func bindNonZero(j *indexing) {
	a, mask := source[bool](j), recast[bool](j.a)
	j.Result = []int{plain.Count(mask), 2}
	buf := bindMaker(j, func() int { return 2 * plain.Count(mask) }, func(out []int) { plain.NonZero(out, mask, j.Shape[1]) })
	bindReads(j, [2]read[int]{
		func(r *nd.Array[int]) (err error) { *r, err = nd.NonZeroInto(buf, a); return err },
		func(r *nd.Array[int]) error { *r = nd.NonZero(a); return nil },
	})
}

func bindCast[T uint8 | int16](j *indexing) {
	a, data, loop := source[T](j), recast[T](j.a), plain.Cast[T](j.layout.Offset, j.axes(j.Result))
	buf := bindMaker(j, func() int { return spec.Size(j.Result) }, func(out []float32) { loop(data, out) })
	bindReads(j, [2]read[float32]{
		func(r *nd.Array[float32]) (err error) { *r, err = nd.CastInto(buf, a); return err },
		func(r *nd.Array[float32]) error { *r = nd.Cast[float32](a); return nil },
	})
}

// bindTopK gives as the answer the values and then the positions.
func bindTopK[T float32 | float64](j *indexing) {
	a, data, n := source[T](j), recast[T](j.a), spec.Size(j.Result)
	values, positions := make([]T, n), make([]int, n)
	loop := func(m Mode, values []T, positions []int) {
		plain.TopK(values, positions, data, j.Shape[1], j.Count)
		j.byLoop[m], j.byLoopAt = recast[byte](values), positions
	}
	j.v = recast[byte](values)
	j.Loop = [2]func(){
		func() { loop(Reuse, values, positions) },
		func() { loop(Alloc, make([]T, n), make([]int, n)) },
	}
	var at nd.Array[int]
	bindReads(j, [2]read[T]{
		func(r *nd.Array[T]) (err error) {
			*r, at, err = nd.TopKInto(values, positions, a, j.Count, 1)
			return err
		},
		func(r *nd.Array[T]) (err error) { *r, at, err = nd.TopK(a, j.Count, 1); return err },
	})
	valuesOnly := j.Answer
	j.Answer = func(m Mode) ([]byte, error) {
		got, err := valuesOnly(m)
		return slices.Concat(got, recast[byte](at.ToSlice())), err
	}
}
