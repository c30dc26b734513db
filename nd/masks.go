package nd

import (
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/op/elementwise"
	"github.com/ndkernel/ndkernel/internal/op/mask"
)

// And returns a new mask of x & y, which broadcast together.
func And(x, y Array[bool]) (Array[bool], error) {
	return logic(destination[bool]{}, &typed.And, &x, &y)
}

// AndInto is [And] into the front of buf.
func AndInto(buf []bool, x, y Array[bool]) (Array[bool], error) {
	return logic(inPlace(buf), &typed.And, &x, &y)
}

// Or returns a new mask of x | y, which broadcast together.
func Or(x, y Array[bool]) (Array[bool], error) { return logic(destination[bool]{}, &typed.Or, &x, &y) }

// OrInto is [Or] into the front of buf.
func OrInto(buf []bool, x, y Array[bool]) (Array[bool], error) {
	return logic(inPlace(buf), &typed.Or, &x, &y)
}

// Xor returns a new mask of x ^ y, which broadcast together.
func Xor(x, y Array[bool]) (Array[bool], error) {
	return logic(destination[bool]{}, &typed.Xor, &x, &y)
}

// XorInto is [Xor] into the front of buf.
func XorInto(buf []bool, x, y Array[bool]) (Array[bool], error) {
	return logic(inPlace(buf), &typed.Xor, &x, &y)
}

func logic(d destination[bool], step *typed.Step, x, y *Array[bool]) (Array[bool], error) {
	var buf shapeBuffer
	shape, err := buf.broadcast(&x.v, &y.v)
	if err != nil {
		return Array[bool]{}, err
	}
	return produce(d, shape, func(dst view.View) error {
		elementwise.Each(step, &dst, x.source(), y.source())
		return nil
	}, &x.v, &y.v)
}

// Not returns a new mask of ~m.
func Not(m Array[bool]) Array[bool] { return Equal(m, false) }

// NotInto is [Not] into the front of buf.
func NotInto(buf []bool, m Array[bool]) (Array[bool], error) { return EqualInto(buf, m, false) }

// Count returns the number of true elements (np.count_nonzero).
func Count(m Array[bool]) (n int) {
	err := view.Guard(func() (err error) {
		n, err = mask.Count(&m.v)
		return err
	}, &m.v)
	return Must(n, err)
}

// ToMask returns a new mask of the elements that are not zero (a.astype(bool)). NaN is true.
func ToMask[T Element](a Array[T]) Array[bool] { return NotEqual(a, *new(T)) }

// FromMask returns a new array with 1 where m is true and 0 elsewhere (m.astype(T)).
func FromMask[T Number](m Array[bool]) Array[T] {
	values := make([]T, 2)
	zero, one := over(values[:1]), over(values[1:])
	zero.v.SetRank(0)
	one.v.SetRank(0)
	typed.SetOne(one.v.Data, one.v.Type)
	return Must(Where(m, one, zero))
}

// SequenceMask returns a new mask that has a further last axis of maxLen, on
// which the first lengths[i] positions are true (np.arange(maxLen) <
// lengths[..., None]). Lengths may be negative or exceed maxLen.
func SequenceMask[I Integer](lengths Array[I], maxLen int) (Array[bool], error) {
	if maxLen < 0 {
		return Array[bool]{}, errs.New(ErrShape, "sequence length %d is negative", maxLen)
	}
	var buf shapeBuffer
	return produce(destination[bool]{}, append(buf.of(&lengths.v), maxLen), func(dst view.View) error {
		elementwise.SequenceMask[I](&dst, &lengths.v)
		return nil
	}, &lengths.v)
}
