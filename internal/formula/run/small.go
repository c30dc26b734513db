package run

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/arena"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/formula/plan"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
	"github.com/ndkernel/ndkernel/internal/kernel/numeric"
)

// A Small pass has no program and no walk. Each of its values is computed whole, by one call
// of the loop that a Fused pass would use, into memory that lasts until the pass ends.

// smallMemory is that memory.
type smallMemory struct {
	words  arena.Arena[uint64]
	totals numeric.Work
}

func (m *smallMemory) take(n, width int) unsafe.Pointer {
	return unsafe.Pointer(&m.words.Take(n*width/8 + 1)[0])
}

func isSmall(v *expr.Value) bool { return v.Size <= sizes.Tuning.Small }

// runSmall computes every step before it stores any, so an error writes nothing, and operands may overlap the result.
func (r *Runner) runSmall(s *plan.Pass) error {
	r.small.words.Reset()
	for _, step := range s.Steps {
		if err := r.computeSmall(step.Value, &r.places[step.ID].elements); err != nil {
			return err
		}
	}
	for _, step := range s.Steps {
		p := &r.places[step.ID]
		computed := p.elements
		p.elements = (elements{})
		if step.Stored {
			out, err := r.reserve(step)
			if err != nil {
				return err
			}
			copySmall(out, computed, step.Type.Width)
		}
	}
	return nil
}

func (r *Runner) computeSmall(v *expr.Value, out *elements) error {
	switch v.Kind {
	case expr.View:
		*out = r.viewOf(v)
		return nil
	case expr.Reshape:
		*out = elements{r.dense(v.Args[0], v.Args[0]), v.Dims}
		return nil
	}
	*out = elements{r.small.take(v.Size, v.Type.Width), v.Dims}
	ok := true
	switch v.Kind {
	case expr.Arithmetic:
		ok = r.smallArithmetic(v, out.data)
	case expr.Cast:
		v.Loop.Run(out.data, r.dense(v.Args[0], v), nil, nil, v.Size)
	case expr.Where:
		v.Loop.Run(out.data, r.dense(v.Args[0], v), r.dense(v.Args[1], v), r.dense(v.Args[2], v), v.Size)
	case expr.Reduce:
		ok = r.smallReduction(v, out.data)
	case expr.Scan:
		ok = r.smallScan(v, out.data)
	default:
		return r.operate(v, *out)
	}
	if !ok {
		return v.Failure()
	}
	return nil
}

// dense returns the elements of x, broadcast to the shape of v, in row-major order.
func (r *Runner) dense(x, v *expr.Value) unsafe.Pointer {
	e := r.elementsOf(x)
	if x.Size != v.Size {
		e.dims = expr.Stretch(r.dims.Copy(v.Dims), e.dims)
	}
	return r.packed(e, v.Size, x.Type.Width)
}

// packed returns the given number of elements in row-major order, in place if they lie so.
func (r *Runner) packed(e elements, size, width int) unsafe.Pointer {
	if view.IsDense(e.dims, width) {
		return e.data
	}
	to := elements{r.small.take(size, width), r.dims.Copy(e.dims)}
	view.Pack(to.dims, width)
	copySmall(to, e, width)
	return to.data
}

// smallArithmetic takes v as rows along its last axis if an operand is broadcast or strided, and otherwise as one row.
func (r *Runner) smallArithmetic(v *expr.Value, dst unsafe.Pointer) bool {
	const shortRow = 8 // below this, copying the operands costs less than a loop for each row
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	n, form := v.Size, numeric.Arrays
	last, isOneRow := len(v.Dims)-1, r.isOneRow(x, v) && r.isOneRow(y, v)
	if !isOneRow && last > 0 && v.Dims[last].N >= shortRow {
		n = v.Dims[last].N
	}
	right, rightStride, isScalar := r.asRows(y, v, n, len(v.Args) == 2)
	left, leftStride := right, rightStride
	if isScalar {
		form = numeric.ScalarY
	}
	if x != y || isScalar {
		left, leftStride, isScalar = r.asRows(x, v, n, form == numeric.Arrays)
		if isScalar {
			form = numeric.ScalarX
		}
	}
	return x.Type.Steps.Step(v.Op, form).Run(dst, left, right, n, v.Size/n, n*v.Type.Width, leftStride, rightStride)
}

func (r *Runner) isOneRow(x, v *expr.Value) bool {
	return x.Size == 1 || x.Size == v.Size && view.IsDense(r.elementsOf(x).dims, x.Type.Width)
}

// asRows returns the elements of x, broadcast to the shape of v, as rows of n, and the distance between those.
// If it may, it returns one element for each row, where they are all the same.
func (r *Runner) asRows(x, v *expr.Value, n int, mayBeScalar bool) (data unsafe.Pointer, stride int, isScalar bool) {
	if x.Size == 1 && mayBeScalar {
		return r.Address(x), 0, true
	}
	if n < v.Size {
		e, last := r.elementsOf(x), len(v.Dims)-1
		dims := expr.Stretch(r.dims.Copy(v.Dims), e.dims)
		isScalar = mayBeScalar && dims[last].Stride == 0
		if down, even := line(dims[:last]); even && (isScalar || dims[last].Stride == x.Type.Width) {
			return e.data, down.Stride, isScalar
		}
	}
	return r.dense(x, v), n * x.Type.Width, false
}

// asMatrix returns the elements of x with a set of its axes moved to the end, in row-major order.
func (r *Runner) asMatrix(x *expr.Value, last uint64) unsafe.Pointer {
	e := r.elementsOf(x)
	e.dims = expr.MovedToEnd(r.dims.Take(len(e.dims)), e.dims, last)
	return r.packed(e, x.Size, x.Type.Width)
}

func (r *Runner) smallReduction(v *expr.Value, dst unsafe.Pointer) bool {
	x := v.Args[0]
	reducer, length := x.Type.Reductions.Reducer(v.Reduction), x.Size/v.Size
	if plan.AsColumns(v) {
		return r.small.totals.Columns(reducer, dst, r.asMatrix(x, ^v.Axes), v.Size, length, v.Size*x.Type.Width)
	}
	return r.small.totals.Rows(reducer, dst, r.asMatrix(x, v.Axes), length, v.Size, length*x.Type.Width)
}

func (r *Runner) smallScan(v *expr.Value, dst unsafe.Pointer) bool {
	x, along, loops := r.dense(v.Args[0], v), v.Dims[v.Axis()], v.Type.Reductions
	columns, plane := along.Stride/v.Type.Width, along.N*along.Stride
	carry := r.small.take(columns, numeric.CarryWidth)
	if columns == 1 {
		return loops.RunningRows(v.Reduction, dst, x, carry, false, along.N, v.Size/along.N, plane, plane)
	}
	ok := true
	for done := 0; done < v.Size*v.Type.Width && ok; done += plane {
		ok = loops.RunningColumns(v.Reduction, unsafe.Add(dst, done), unsafe.Add(x, done), carry, false, columns, along.N, along.Stride, along.Stride)
	}
	return ok
}

// copySmall copies between two layouts of one shape, which lie apart. For so few elements, the walker would take longer to plan.
// Its cases for a repeated row, long rows and short rows each have a row in BenchmarkSmallCopies.
func copySmall(to, from elements, width int) {
	const longRow = 16 // elements, from which a row repays a call of its own
	bytes, rank := view.SizeOfDims(to.dims)*width, len(to.dims)
	switch isDense := view.IsDense(to.dims, width); {
	case isDense && view.IsDense(from.dims, width):
		copy(bytesAt(to.data, bytes), bytesAt(from.data, bytes))
	case isDense && from.dims[0].Stride == 0:
		copySmall(to.at(0), from.at(0), width)
		replicate(bytesAt(to.data, bytes), bytesAt(to.data, bytes/to.dims[0].N))
	case rank > 2 || rank == 2 && to.dims[1].N >= longRow:
		for i := range to.dims[0].N {
			copySmall(to.at(i), from.at(i), width)
		}
	case width == 1:
		copyColumns[uint8](to, from)
	case width == 2:
		copyColumns[uint16](to, from)
	case width == 4:
		copyColumns[uint32](to, from)
	default:
		copyColumns[uint64](to, from)
	}
}

// copyColumns copies a vector, or each column of a matrix in turn.
func copyColumns[T any](to, from elements) {
	rows, toStride, fromStride := to.dims[0].N, to.dims[0].Stride, from.dims[0].Stride
	for column := range view.SizeOfDims(to.dims[1:]) {
		dst, src := unsafe.Add(to.data, column*expr.StrideOf(to.dims, 1)), unsafe.Add(from.data, column*expr.StrideOf(from.dims, 1))
		for i := range rows {
			*(*T)(unsafe.Add(dst, i*toStride)) = *(*T)(unsafe.Add(src, i*fromStride))
		}
	}
}

// at returns the elements at one position of the first axis.
func (e elements) at(i int) elements {
	return elements{unsafe.Add(e.data, i*e.dims[0].Stride), e.dims[1:]}
}
