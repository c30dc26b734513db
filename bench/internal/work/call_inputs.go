package work

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// An input is made once, under a name that Python knows it by too. It comes as
// an array for the library, and as a function for the loop that gives its
// elements in row-major order. That function costs nothing for a row-major
// array of a native type. Otherwise it copies or widens them with a plain loop.

// input returns random elements with the Spec's shape and layout, or row-major if a shape is given.
func (k moves[T]) input(name string, shape ...int) (nd.Array[T], func() []T) {
	o := k.add(name, k.Type, shape, func(r *rand.PCG, n int) []byte {
		if k.Type == spec.Bool {
			return recast[byte](k.randomMask(r, n))
		}
		return randomElements(r, k.Type, n)
	})
	return arrayOf[T](k.call, o), flat[T](o)
}

// input is that of moves, with values in the Spec's order: floats of about unit size, and integers of any.
func (k reals[T, N]) input(name string, shape ...int) (nd.Array[T], func() []N) {
	if k.Type.IsFloat() {
		return k.inputIn(name, math.NaN(), 0, shape...)
	}
	return k.inputIn(name, 0, math.Exp2(float64(min(8*k.Type.Width()-1, 52))), shape...)
}

// inputIn is input with values in [low, high). If low is NaN, they are normal when shuffled, and otherwise in [-4, 4).
func (k reals[T, N]) inputIn(name string, low, high float64, shape ...int) (nd.Array[T], func() []N) {
	o := k.add(name, k.Type, shape, func(source *rand.PCG, n int) []byte {
		k.usesOrder = true
		return typeOf(k.Type).fromFloats(values(rand.New(source), k.Order, n, low, high))
	})
	return arrayOf[T](k.call, o), flat[N](o)
}

func values(r *rand.Rand, order spec.Order, n int, low, high float64) []float64 {
	next := fractions(r, order, n)
	if math.IsNaN(low) {
		if low, high = -4, 4; order == spec.Shuffled {
			low, high, next = 0, 1, func(int) float64 { return r.NormFloat64() }
		}
	}
	x := make([]float64, n)
	for i := range x {
		x[i] = low + (high-low)*next(i)
	}
	return x
}

// mask returns booleans of the Spec's density, with its shape and layout, or row-major if a shape is given.
func (c *call) mask(name string, shape ...int) (nd.Array[bool], func() []bool) {
	o := c.add(name, spec.Bool, shape, func(r *rand.PCG, n int) []byte { return recast[byte](c.randomMask(r, n)) })
	return arrayOf[bool](c, o), flat[bool](o)
}

func (c *call) randomMask(r *rand.PCG, n int) []bool {
	c.usesMask = true
	return randomMask(r, c.Spec, n)
}

// positions returns a row-major array of numbers in [0, extent), in the Spec's order.
func (c *call) positions(name string, extent int, shape ...int) (nd.Array[int64], []int64) {
	c.usesOrder = true
	o := c.add(name, spec.I64, shape, func(r *rand.PCG, n int) []byte { return positions(r, c.By(spec.I64), n, extent) })
	return arrayOf[int64](c, o), recast[int64](o.Data)
}

// table returns a row-major input whose elements are f(r, 0), f(r, 1) and so on.
func table[T any](c *call, name string, f func(r *rand.Rand, i int) T, shape ...int) (nd.Array[T], []T) {
	o := c.add(name, nameOf[T](), shape, func(source *rand.PCG, n int) []byte {
		r, data := rand.New(source), make([]T, n)
		for i := range data {
			data[i] = f(r, i)
		}
		return recast[byte](data)
	})
	return arrayOf[T](c, o), recast[T](o.Data)
}

// normal and anyByte are functions for table.
func normal(r *rand.Rand, _ int) float32 { return float32(r.NormFloat64()) }
func anyByte(r *rand.Rand, _ int) uint8  { return uint8(r.Uint32()) }

func (c *call) operand(name string) *spec.Operand {
	if i := slices.IndexFunc(c.inputs, func(o spec.Operand) bool { return o.Name == name }); i >= 0 {
		return &c.inputs[i]
	}
	return nil
}

// add returns the input of the given name, and makes it if it is new.
func (c *call) add(name string, t spec.Type, shape []int, elements func(r *rand.PCG, n int) []byte) spec.Operand {
	if o := c.operand(name); o != nil {
		return *o
	}
	o := spec.Operand{Name: name, Type: t, Shape: shape}
	if shape == nil {
		o.Shape, o.Axes, o.Cut = c.Shape, c.Axes, c.Cut
	}
	h := fnv.New64a()
	h.Write([]byte(name))
	o.Data = elements(rand.NewPCG(h.Sum64(), 2), spec.Size(o.Shape))
	c.inputs = append(c.inputs, o)
	return o
}

func layoutOf(o spec.Operand) spec.Layout {
	return o.Type.Of(o.Shape...).T(o.Axes...).At(o.Cut).Layout()
}

func arrayOf[T any](c *call, o spec.Operand) nd.Array[T] {
	l := layoutOf(o)
	a := nd.Must(nd.FromStrides(recast[T](o.Data), l.Offset, l.Shape, l.Strides))
	if c.mode == Reuse {
		return a.In(&c.workspace)
	}
	return a
}

func flat[N any](o spec.Operand) func() []N {
	l := layoutOf(o)
	n := spec.Size(l.Shape)
	elements := func() []byte { return o.Data[l.Offset*o.Type.Width():][:n*o.Type.Width()] }
	if !slices.Equal(l.Strides, spec.RowMajor(l.Shape)) {
		flatten, scratch := flattener(o.Type, l), newBytes(n*o.Type.Width())
		elements = func() []byte { flatten(o.Data, scratch); return scratch }
	} else if data := recast[N](elements()); len(data) == n {
		return func() []N { return data }
	}
	if nameOf[N]() == o.Type {
		return func() []N { return recast[N](elements()) }
	}
	wide, widen := make([]float32, n), typeOf(o.Type).widen
	return func() []N { widen(wide, elements()); return recast[N](wide) }
}

// around returns the number of rows before the Spec's axis, its length, and the number of elements after it.
func (c *call) around() (outer, n, inner int) {
	return spec.Size(c.shape[:c.Axis]), c.shape[c.Axis], spec.Size(c.shape[c.Axis+1:])
}

// eachRow is a plain loop over the rows along the Spec's axis. It gives f each row of x, and the matching row of out to fill.
// Rows that are not contiguous go through copies.
func eachRow[T, U any](c *call, out []U, x []T, f func(out []U, row []T)) {
	outer, n, inner := c.around()
	m := len(out) / (outer * inner)
	if inner == 1 {
		for i := range outer {
			f(out[i*m:][:m], x[i*n:][:n])
		}
		return
	}
	row, result := make([]T, n), make([]U, m)
	for i := range outer {
		for j := range inner {
			for p := range row {
				row[p] = x[(i*n+p)*inner+j]
			}
			f(result, row)
			for p, v := range result {
				out[(i*m+p)*inner+j] = v
			}
		}
	}
}
