package group

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/arith"
	"github.com/ndkernel/ndkernel/internal/kernel/sorting"
)

// Multiply is Total for products of a real type, in order. That of an empty group is 1.
// Floats are multiplied as float64, and a product of integers that does not fit is an error.
func Multiply(a *Arithmetic, dst unsafe.Pointer, src *view.View, m Members) error {
	var loan alloc.Loan
	defer loan.Return()
	reals, columns := a.reals(src), src.Size()/len(m.Of)
	values, err := widened(&reals, a.Widen, &loan)
	if err != nil {
		return err
	}
	results, err := sorting.Borrow[int64](&loan, m.N*columns)
	if err != nil {
		return err
	}
	if a.Type.IsFloat() {
		err = multiply(asFloats(results), asFloats(values), m, 1, func(product, v float64) float64 { return arith.Settle64(product * v) })
	} else {
		err = a.multiplyIntegers(results, values, m, &loan)
	}
	if err == nil {
		a.narrowAll(dst, results)
	}
	return err
}

func asFloats(s []int64) []float64 { return unsafe.Slice((*float64)(unsafe.Pointer(&s[0])), len(s)) }

func (a *Arithmetic) multiplyIntegers(results, values []int64, m Members, loan *alloc.Loan) error {
	products, err := sorting.Borrow[arith.Int128](loan, len(results))
	if err != nil {
		return err
	}
	signed := a.Type.IsSigned()
	times := func(product arith.Int128, v int64) arith.Int128 { return product.Times(arith.Widen(v, signed)) }
	if err := multiply(products, values, m, arith.Int128{Lo: 1}, times); err != nil {
		return err
	}
	for i, product := range products {
		if !product.Fits(a.Type.Width(), signed) {
			return a.errOverflow("product", i/(len(results)/m.N))
		}
		results[i] = int64(product.Lo)
	}
	return nil
}

// multiply sets the rows of products from those of values.
func multiply[P, V any](products []P, values []V, m Members, one P, times func(P, V) P) error {
	for i := range products {
		products[i] = one
	}
	columns := len(products) / m.N
	for row, g := range m.Of {
		if uint64(g) >= uint64(m.N) {
			return m.fault()
		}
		to := products[int(g)*columns:][:columns]
		for c, v := range values[row*columns:][:columns] {
			to[c] = times(to[c], v)
		}
	}
	return nil
}
