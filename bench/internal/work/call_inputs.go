package work

import (
	"cmp"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// An input is made once, under a name that Python knows it by too.
// It has the Spec's shape and layout, or is row-major if a shape is given.

// input has values in the Spec's order: floats of about unit size, and integers of any.
func input[T nd.Real](k *call, name string, shape ...int) nd.Array[T] {
	switch t := nameOf[T](); {
	case !t.IsFloat():
		return inputIn[T](k, name, 0, math.Exp2(float64(min(8*t.Width()-1, 52))), shape...)
	case k.Order != spec.Shuffled:
		return inputIn[T](k, name, -4, 4, shape...)
	}
	return arrayOf[T](k, k.addNumbers(name, nameOf[T](), shape, func(r *rand.Rand, _ int) func(int) float64 {
		return func(int) float64 { return r.NormFloat64() }
	}))
}

// inputIn is input with values in [low, high).
func inputIn[T nd.Real](k *call, name string, low, high float64, shape ...int) nd.Array[T] {
	return arrayOf[T](k, k.addNumbers(name, nameOf[T](), shape, func(r *rand.Rand, n int) func(int) float64 {
		next := fractions(r, k.Order, n)
		return func(i int) float64 { return low + (high-low)*next(i) }
	}))
}

// labels has whole numbers under count, or any values if that is 0.
func labels[T nd.Real](k *call, name string, count int, shape ...int) nd.Array[T] {
	if count == 0 {
		return input[T](k, name, shape...)
	}
	return arrayOf[T](k, k.addNumbers(name, nameOf[T](), shape, func(r *rand.Rand, _ int) func(int) float64 {
		return func(int) float64 { return float64(r.IntN(count)) }
	}))
}

// mask has booleans of the Spec's density.
func (k *call) mask(name string) nd.Array[bool] {
	return arrayOf[bool](k, k.add(name, spec.Bool, nil, func(r *rand.PCG, n int) []byte { return recast[byte](randomMask(r, k.Spec, n)) }))
}

// positions has numbers in [0, extent), in the Spec's order. They come as a slice too, for a loop.
func (k *call) positions(name string, extent int, shape ...int) (nd.Array[int64], []int64) {
	o := k.add(name, spec.I64, shape, func(r *rand.PCG, n int) []byte { return positions(r, k.By(spec.I64), n, extent) })
	return arrayOf[int64](k, o), recast[int64](o.Data)
}

// table has the elements f(r, 0), f(r, 1) and so on. They come as a slice too, for a loop.
func table[T any](k *call, name string, f func(r *rand.Rand, i int) T, shape ...int) (nd.Array[T], []T) {
	o := k.add(name, nameOf[T](), shape, func(source *rand.PCG, n int) []byte {
		r, data := rand.New(source), make([]T, n)
		for i := range data {
			data[i] = f(r, i)
		}
		return recast[byte](data)
	})
	return arrayOf[T](k, o), recast[T](o.Data)
}

// normal and anyByte are functions for table.
func normal(r *rand.Rand, _ int) float32 { return float32(r.NormFloat64()) }
func anyByte(r *rand.Rand, _ int) uint8  { return uint8(r.Uint32()) }

func (k *call) operand(name string) *spec.Operand {
	if i := slices.IndexFunc(k.inputs, func(o spec.Operand) bool { return o.Name == name }); i >= 0 {
		return &k.inputs[i]
	}
	return nil
}

// addNumbers is add for a real type. Given the number of elements, start returns what gives each in turn.
func (k *call) addNumbers(name string, t spec.Type, shape []int, start func(r *rand.Rand, n int) func(i int) float64) spec.Operand {
	return k.add(name, t, shape, func(source *rand.PCG, n int) []byte {
		next, x := start(rand.New(source), n), make([]float64, n)
		for i := range x {
			x[i] = next(i)
		}
		return elementTypes[t].fromFloats(x)
	})
}

// add returns the input of the given name, and makes it if it is new.
func (k *call) add(name string, t spec.Type, shape []int, elements func(r *rand.PCG, n int) []byte) spec.Operand {
	if o := k.operand(name); o != nil {
		return *o
	}
	k.Type = cmp.Or(k.Type, t)
	o := spec.Operand{Name: name, Type: t, Shape: shape}
	if shape == nil {
		o.Shape, o.Axes, o.Cut = k.Shape, k.Axes, k.Cut
	}
	h := fnv.New64a()
	h.Write([]byte(name))
	o.Data = elements(rand.NewPCG(h.Sum64(), 2), spec.Size(o.Shape))
	k.inputs = append(k.inputs, o)
	return o
}

func arrayOf[T any](k *call, o spec.Operand) nd.Array[T] {
	l := o.Type.Of(o.Shape...).T(o.Axes...).At(o.Cut).Layout()
	a := nd.Must(nd.FromStrides(recast[T](o.Data), l.Offset, l.Shape, l.Strides))
	if k.mode == Reuse {
		return a.In(&k.workspace)
	}
	return a
}
