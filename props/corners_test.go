package props

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// The corners of NumPy's indexing, with the answers of NumPy 2.5. Every array
// holds its own row-major positions. E is an empty integer array.

// corner is an index with its result. It is an IndexError if want is nil.
type corner struct {
	numpy  string
	shape  []int
	index  []ref.Item
	result []int
	want   []int
}

func list(values ...int) []int { return append([]int{}, values...) }

func ones(n int) []int { return slices.Repeat([]int{1}, n) }

func constantMask(value int64, shape ...int) ref.Item {
	return shaped(bools(slices.Repeat([]int64{value}, ref.Size(shape))...), shape...)
}

func readCorners() []corner {
	const lowest, highest = math.MinInt, math.MaxInt
	v, m, t := list(5), list(3, 4), list(2, 3, 4)
	empty, i01, i012, down := ints(), ints(0, 1), ints(0, 1, 2), list(4, 3, 2, 1, 0)
	return []corner{
		{"v[::-1]", v, index(by(all, -1)), list(5), down},
		{"v[4:-1:-1]", v, index(by(span(4, -1), -1)), list(0), list()},
		{"v[4:-6:-1]", v, index(by(span(4, -6), -1)), list(5), down},
		{"v[-9::-1]", v, index(by(from(-9), -1)), list(0), list()},
		{"v[9::-2]", v, index(by(from(9), -2)), list(3), list(4, 2, 0)},
		{"v[1:4:-1]", v, index(by(span(1, 4), -1)), list(0), list()},
		{"v[::0]", v, index(by(all, 0)), nil, nil},
		{"v[::MIN]", v, index(by(all, lowest)), list(1), list(4)},
		{"v[1::MAX]", v, index(by(from(1), highest)), list(1), list(1)},
		{"v[MIN:MAX]", v, index(span(lowest, highest)), list(5), UpTo(5)},
		{"v[MAX:MIN:-1]", v, index(by(span(highest, lowest), -1)), list(5), down},
		{"m[1:2,2:3]", m, index(span(1, 2), span(2, 3)), list(1, 1), list(6)},
		{"m[3:,4:]", m, index(from(3), from(4)), list(0, 0), list()},
		{"v[MIN]", v, index(point(lowest)), nil, nil},
		{"v[[MIN]]", v, index(ints(math.MinInt64)), nil, nil},

		// Where the advanced axes go.
		{"t[:,[0,1,2],[0,1,2]]", t, index(all, i012, i012), list(2, 3), list(0, 5, 10, 12, 17, 22)},
		{"t[0,:,[0,1]]", t, index(point(0), all, i01), list(2, 3), list(0, 4, 8, 1, 5, 9)},
		{"t[0][:,[0,1]]", m, index(all, i01), list(3, 2), list(0, 1, 4, 5, 8, 9)},
		{"t[:,0,[0,1,2]]", t, index(all, point(0), i012), list(2, 3), list(0, 1, 2, 12, 13, 14)},
		{"t[:,[0,1,2],None,[0,1,2]]", t, index(all, i012, newAxis, i012), list(3, 2, 1), list(0, 12, 5, 17, 10, 22)},
		{"t[:,[0,1,2],...,[0,1,2]]", t, index(all, i012, ellipsis, i012), list(3, 2), list(0, 12, 5, 17, 10, 22)},
		{"t[:,0,...,[0,1,2]]", t, index(all, point(0), ellipsis, i012), list(3, 2), list(0, 12, 1, 13, 2, 14)},
		{"t[array(0),:,1]", t, index(shaped(ints(0)), all, point(1)), list(3), list(1, 5, 9)},
		{"t[None,0,[0,1]]", t, index(newAxis, point(0), i01), list(1, 2, 4), UpTo(8)},
		{"t[...,...]", t, index(ellipsis, ellipsis), nil, nil},
		{"m[0,0,0]", m, index(point(0), point(0), point(0)), nil, nil},
		{"m[0,0,...]", m, index(point(0), point(0), ellipsis), list(), list(0)},
		{"m[[0,1],[0,1,2]]", m, index(i01, i012), nil, nil},
		{"m[E,[0]]", m, index(empty, ints(0)), list(0), list()},
		{"m[E,[0,1]]", m, index(empty, i01), nil, nil},

		// Bounds with empty results.
		{"m[[9],0:0]", m, index(ints(9), span(0, 0)), nil, nil},
		{"m[E,[9]]", m, index(empty, ints(9)), list(0), list()},
		{"m[E,9]", m, index(empty, point(9)), nil, nil},
		{"m[E,array(9)]", m, index(empty, shaped(ints(9))), nil, nil},
		{"m[9,0:0]", m, index(point(9), span(0, 0)), nil, nil},
		{"m[False,[9]]", m, index(no, ints(9)), list(0, 4), list()},
		{"zeros((0,3))[[0]]", list(0, 3), index(ints(0)), nil, nil},
		{"zeros((0,3))[E]", list(0, 3), index(empty), list(0, 3), list()},
		{"zeros((0,3))[:,[7]]", list(0, 3), index(all, ints(7)), nil, nil},
		{"v[[]]", v, index(empty), list(0), list()},

		// Masks.
		{"m[True]", m, index(yes), list(1, 3, 4), UpTo(12)},
		{"m[False]", m, index(no), list(0, 3, 4), list()},
		{"m[True,True]", m, index(yes, yes), list(1, 3, 4), UpTo(12)},
		{"m[True,False]", m, index(yes, no), list(0, 3, 4), list()},
		{"m[:,True]", m, index(all, yes), list(3, 1, 4), UpTo(12)},
		{"t[True,:,0]", t, index(yes, all, point(0)), list(1, 2, 4), list(0, 1, 2, 3, 12, 13, 14, 15)},
		{"t[:,True,:,True]", t, index(all, yes, all, yes), list(1, 2, 3, 4), UpTo(24)},
		{"m[True,[0,1]]", m, index(yes, i01), list(2, 4), UpTo(8)},
		{"m[False,[0,1]]", m, index(no, i01), nil, nil},
		{"array(0)[True]", list(), index(yes), list(1), list(0)},
		{"m[ones((3,1),bool)]", m, index(constantMask(1, 3, 1)), nil, nil},
		{"m[zeros(4,bool)]", m, index(constantMask(0, 4)), nil, nil},
		{"m[zeros((0,5),bool)]", m, index(constantMask(0, 0, 5)), nil, nil},
		{"m[[T,F,T],[T,F,F,T]]", m, index(bools(1, 0, 1), bools(1, 0, 0, 1)), list(2), list(0, 11)},
		{"m[[T,F,T],[T,T,F,T]]", m, index(bools(1, 0, 1), bools(1, 1, 0, 1)), nil, nil},
		{"m[[T,F,F],[T,T,F,T]]", m, index(bools(1, 0, 0), bools(1, 1, 0, 1)), list(3), list(0, 1, 3)},
		{"t[ones((2,3),bool),1]", t, index(constantMask(1, 2, 3), point(1)), list(6), list(1, 5, 9, 13, 17, 21)},
		{"v[uint8([0,2,0,128,255]).view(bool)]", v, index(bools(0, 2, 0, 128, 255)), list(3), list(1, 3, 4)},

		// Index types and rank.
		{"v[uint8([1,0,1,0,0])]", v, index(ints(1, 0, 1, 0, 0)), list(5), list(1, 0, 1, 0, 0)},
		{"arange(300)[int8([-1])]", list(300), index(ints(-1)), list(1), list(299)},
		{"v[[2**32+1]]", v, index(ints(1<<32 + 1)), nil, nil},
		{"v[(None,)*63]", v, slices.Repeat(index(newAxis), 63), append(ones(63), 5), UpTo(5)},
		{"v[(None,)*64]", v, slices.Repeat(index(newAxis), 64), nil, nil},
		{"zeros((1,)*64)[([0],)*63]", ones(64), slices.Repeat(index(ints(0)), 63), list(1, 1), list(0)},

		// NumPy accepts these two, and we refuse them on purpose.
		{"take(zeros((0,3)),[7],axis=1)", list(0, 3), index(selecting(ref.Gather, 1, ints(7))), nil, nil},
		{"m[zeros(0,bool)]", m, index(bools()), nil, nil},
	}
}

// TestReadCorners pins the reference to each answer, and the library to the
// reference with every index type, verb and spelling.
func TestReadCorners(t *testing.T) {
	k, r := newChecker(t), newDice(SeedFor(t))
	for _, c := range readCorners() {
		got, err := ref.Select(c.shape, c.index...)
		if c.want == nil && !errors.Is(err, ref.ErrIndex) ||
			c.want != nil && (err != nil || !slices.Equal(got.Shape, c.result) || !slices.Equal(got.From, c.want)) {
			t.Errorf("%s: the reference gives %v, %v; want %v %v", c.numpy, got, err, c.result, c.want)
		}
		for i, of := range indexTypes {
			for _, v := range []verb{get, verbs[i%len(verbs)]} {
				k.must(trial{
					element: elementNamed("int64"), shape: c.shape, index: c.index, verb: v,
					indexType: of, spelling: spelling(i % 4), seed: r.Uint64(),
				})
			}
		}
	}
}

func TestAssignmentCorners(t *testing.T) {
	below2, empty := bools(1, 1, 0, 0, 0), ints()
	for _, c := range []struct {
		numpy         string
		index         []ref.Item
		shape, values []int
		want          []int // nil for an error that writes nothing
	}{
		{"a[[0,1]]=[[[8,9]]]", index(ints(0, 1)), list(1, 1, 2), list(8, 9), list(8, 9, 2, 3, 4)},
		{"a[v<2,...]=[[8,9]]", index(below2, ellipsis), list(1, 2), list(8, 9), list(8, 9, 2, 3, 4)},
		{"a[v<2]=[8]", index(below2), list(1), list(8), list(8, 8, 2, 3, 4)},
		{"a[v<2]=[7,8,9]", index(below2), list(3), list(7, 8, 9), nil},
		{"a[0,...]=[9]", index(point(0), ellipsis), list(1), list(9), list(9, 1, 2, 3, 4)},
		{"a[E]=[8]", index(empty), list(1), list(8), UpTo(5)},
		{"a[E]=[8,9]", index(empty), list(2), list(8, 9), nil},
		{"a[[0,1]]=[[8],[9]]", index(ints(0, 1)), list(2, 1), list(8, 9), nil},
		{"a[[0,0,0]]=[7,8,9]", index(ints(0, 0, 0)), list(3), list(7, 8, 9), list(9, 1, 2, 3, 4)},
		{"a[[[0,1],[1,0]]]=[[6,7],[8,9]]", index(shaped(ints(0, 1, 1, 0), 2, 2)), list(2, 2), list(6, 7, 8, 9), list(9, 8, 2, 3, 4)},
		{"a[v<2]=[[8,9]], which NumPy refuses", index(below2), list(1, 2), list(8, 9), list(8, 9, 2, 3, 4)},
	} {
		t.Run(c.numpy, func(t *testing.T) {
			selection := nd.Must(ref.Select(list(5), c.index...))
			spread, refErr := ref.Spread(c.shape, selection.Shape)
			byReference := UpTo(5)
			for i, from := range spread {
				byReference[selection.From[i]] = c.values[from]
			}
			a := arange(5)
			staged := newChecker(t).stage(trial{element: elementNamed("int"), shape: list(5), index: c.index, verb: get})
			err := a.Set(reshaped(nd.Vector(c.values), c.shape...), staged.call.index...)
			if (refErr != nil) != (c.want == nil) {
				t.Errorf("the reference gives error %v", refErr)
			}
			if c.want == nil {
				wantError(t, err, nd.ErrShape)
				c.want = UpTo(5)
			} else {
				succeed(t, err)
			}
			wantValues(t, a, c.want...)
			wantValues(t, nd.Vector(byReference), c.want...)
		})
	}
}

func TestAccumulationCorners(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		element            string
		verb               verb
		data, values, want []float64
		to                 []int
	}{
		{"int64", add, []float64{0, 1, 2}, []float64{1, 1, 1}, []float64{0, 4, 2}, list(1, 1, 1)},
		{"int8", add, []float64{0, 0}, []float64{100, 100}, []float64{-56, 0}, list(0, 0)},
		{"float32", add, []float64{0}, []float64{1e8, 1, -1e8}, []float64{0}, list(0, 0, 0)},
		{"float16", add, []float64{2048}, []float64{1, 1}, []float64{2048}, list(0, 0)},
		{"float64", maximum, []float64{0, 0}, []float64{nan, 1}, []float64{nan, 0}, list(0, 0)},
	} {
		e := elementNamed(c.element)
		encode := func(values []float64) Operand {
			b := make([]byte, len(values)*e.size, 64)
			for i, v := range values {
				if e.number.IsInteger() {
					e.number.PutInt(b[i*e.size:], int64(v))
				} else {
					e.number.PutFloat(b[i*e.size:], v)
				}
			}
			return Operand{Geometry: Geometry{Shape: list(len(values)), Strides: list(1)}, Memory: b}
		}
		byLibrary, byReference, values, want := encode(c.data), encode(c.data), encode(c.values), encode(c.want)
		succeed(t, errorOf(e.call(&call{verb: c.verb, array: byLibrary, value: values, index: []nd.Index{nd.Ints(c.to...)}})))
		e.number.Accumulate(ref.Op(c.verb), byReference.Memory, c.to, values.Memory, UpTo(len(c.to)))
		for at := 0; at < len(want.Memory); at += e.size {
			if !e.number.Same(byLibrary.Memory[at:], want.Memory[at:]) || !e.number.Same(byReference.Memory[at:], want.Memory[at:]) {
				t.Errorf("%s %s: library %x, reference %x, want %v", c.element, c.verb, byLibrary.Memory, byReference.Memory, c.want)
			}
		}
	}
}

// TestCornersOfLayout holds the corners that depend on memory, of which the reference knows nothing.
func TestCornersOfLayout(t *testing.T) {
	t.Run("m.T[m.T%3==0]", func(t *testing.T) {
		mask := reshaped(nd.Vector(slices.Repeat([]bool{true, false, false}, 4)), 3, 4)
		wantValues(t, nd.Must(nd.Must(arange(3, 4).Transpose()).Get(nd.Mask(nd.Must(mask.Transpose())))), 0, 9, 6, 3)
	})
	t.Run("a[[1,1,1]]+=1", func(t *testing.T) {
		a := arange(5)
		succeed(t, a.Update(func(v int) int { return v + 1 }, nd.Ints(1, 1, 1)))
		wantValues(t, a, 0, 2, 2, 3, 4)
	})
	t.Run("duplicates, both reversed", func(t *testing.T) {
		a := arange(5)
		succeed(t, a.Set(backwards(vector(9, 8, 7)), nd.Indices(backwards(vector(0, 0, 0)))))
		wantValues(t, a, 9, 1, 2, 3, 4)
	})
	t.Run("duplicates, both column-major", func(t *testing.T) {
		columns := func(a nd.Array[int]) nd.Array[int] { return nd.Must(reshaped(a, 2, 2).Transpose()) }
		a := arange(5)
		succeed(t, a.Set(columns(vector(6, 8, 7, 9)), nd.Indices(columns(vector(0, 1, 1, 0)))))
		wantValues(t, a, 9, 8, 2, 3, 4)
	})
	t.Run("a[ones(5,bool)]=a[::-1]", func(t *testing.T) {
		a := arange(5)
		succeed(t, a.Set(backwards(a), nd.Bools(true, true, true, true, true)))
		wantValues(t, a, 4, 3, 2, 1, 0)
	})
	t.Run("a[a[::-1]]=False", func(t *testing.T) {
		a := vector(true, false, false, false, true)
		succeed(t, a.Fill(false, nd.Mask(backwards(a))))
		wantValues(t, a, make([]bool, 5)...)
	})
	t.Run("a[0:9:2]=a[0:5]", func(t *testing.T) {
		a := arange(9)
		succeed(t, a.Set(nd.Must(a.Get(nd.Slice(0, 5))), nd.Slice(0, 9).Step(2)))
		wantValues(t, a, 0, 1, 1, 3, 2, 5, 3, 7, 4)
	})
	t.Run("writes to broadcast_to(v,(2,5))", func(t *testing.T) {
		v := arange(5)
		a := nd.Must(v.Broadcast(2, 5))
		wantError(t, a.Fill(1, nd.Point(0), nd.Point(0)), nd.ErrReadOnly)
		wantError(t, a.Fill(1, nd.Ints()), nd.ErrReadOnly)
		wantError(t, nd.Accumulate(a, nd.Add, nd.Scalar(1), nd.Ints(0)), nd.ErrReadOnly)
		wantValues(t, v, 0, 1, 2, 3, 4)
	})
	t.Run("put(a,[0,1,9],7)", func(t *testing.T) {
		a := arange(5)
		wantError(t, a.Fill(7, nd.Flat(nd.Ints(0, 1, 9))), nd.ErrIndex)
		wantValues(t, a, 0, 1, 2, 3, 4)
	})
	t.Run("v[uint64([2**64-1])]", func(t *testing.T) {
		wantError(t, errorOf(arange(5).Get(nd.Indices(vector[uint64](math.MaxUint64)))), nd.ErrIndex)
	})
	t.Run("shapes whose size overflows", func(t *testing.T) {
		const root = 1 << (4 * intSize)
		wantError(t, errorOf(nd.Zeros[uint8](root, root, 0)), nd.ErrTooLarge)
		wantError(t, errorOf(arange(0).Reshape(root, root)), nd.ErrTooLarge)
	})
}
