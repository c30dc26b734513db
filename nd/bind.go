package nd

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/internal/index/position"
	"github.com/ndkernel/ndkernel/internal/index/syntax"
)

// bind makes it the node, with its {} filled from the front of args, and returns the arguments left.
func bind(it *index.Item, node *syntax.Node, args []any) (rest []any, err error) {
	switch {
	case node.Whole:
		*it, err = itemOf(&args[0])
		return args[1:], err
	case node.Slots != nil:
		values := make([]int, len(node.Slots))
		for i := range values {
			if *it, err = itemOf(&args[i]); err != nil {
				return nil, err
			} else if it.Kind != index.Point || it.Flags != 0 {
				return nil, badArgument(args[i], "in a list takes an integer")
			}
			values[i] = it.A
		}
		*it = node.Filled(values)
		return args[len(values):], nil
	}
	*it = node.Item
	for holes := node.Holes; holes != 0; holes &= holes - 1 {
		if args[0] != nil {
			n, err := boundOf(&args[0])
			if err != nil {
				return nil, err
			}
			it.SetBound(holes&-holes, n)
		}
		args = args[1:]
	}
	return args, nil
}

// itemOf returns the item that an argument stands for.
func itemOf(arg *any) (index.Item, error) {
	switch v := (*arg).(type) {
	case nil:
		return NewAxis().item, nil
	case int:
		return Point(v).item, nil
	case Index:
		return v.item, nil
	}
	if v, t := arrayIn(arg); t != dtype.Other {
		return index.Over(index.Array, v, t, 0), nil
	}
	v := reflect.ValueOf(*arg)
	if v.Kind() == reflect.Slice {
		if t := indexType(v.Type().Elem()); t != dtype.Other {
			return index.Item{Ref: v.UnsafePointer(), A: v.Len(), Tag: index.Tag{Kind: index.List, Type: t}}, nil
		}
	}
	switch indexType(v.Type()) {
	case dtype.Other:
		return index.Item{}, badArgument(*arg, "takes an integer, a bool, nil, a slice or Array of integers or bools, or an Index")
	case dtype.Bool:
		return syntax.Boolean(v.Bool()), nil
	}
	n, huge := integerIn(v)
	switch {
	case huge:
		return index.Item{}, errs.BeyondAnyAxis(uint64(n))
	case int64(int(n)) != n:
		return index.Item{}, errs.BeyondAnyAxis(n)
	}
	return Point(int(n)).item, nil
}

// boundOf returns the slice bound that an argument other than nil stands for. It saturates, since bounds clamp.
func boundOf(arg *any) (int, error) {
	if n, ok := (*arg).(int); ok {
		return n, nil
	}
	var n int64
	var huge bool
	if v, t := arrayIn(arg); t.IsInteger() && v.Size() == 1 {
		if err := view.Guard(func() error { n, huge = position.Load(v.Data, t); return nil }, v); err != nil {
			return 0, err
		}
	} else if indexType(reflect.TypeOf(*arg)).IsInteger() {
		n, huge = integerIn(reflect.ValueOf(*arg))
	} else {
		return 0, badArgument(*arg, "in a slice takes an integer, nil or an integer Array of one element")
	}
	if huge {
		return math.MaxInt, nil
	}
	return int(min(max(n, math.MinInt), math.MaxInt)), nil
}

// integerIn is position.Load for a reflected integer.
func integerIn(v reflect.Value) (n int64, huge bool) {
	if v.CanInt() {
		return v.Int(), false
	}
	return int64(v.Uint()), v.Uint() > math.MaxInt64
}

// indexType returns the Type of t if it is a boolean or satisfies Integer, and otherwise Other.
func indexType(t reflect.Type) dtype.Type {
	d := dtype.OfKind(t.Kind())
	if d == dtype.Bool || d.IsInteger() && (d != dtype.Uint16 || t == reflect.TypeFor[uint16]()) {
		return d
	}
	return dtype.Other
}

// arrayIn returns the header of the Array that arg holds, in place, and the indexType of its elements.
func arrayIn(arg *any) (*view.View, dtype.Type) {
	t := reflect.TypeOf(*arg)
	a, ok := (*arg).(interface{ elementType() reflect.Type })
	if !ok || t.Kind() != reflect.Struct || !isArray(t) {
		return nil, dtype.Other
	}
	// The second word of an interface points to the value, and an Array is its View.
	return (*view.View)((*[2]unsafe.Pointer)(unsafe.Pointer(arg))[1]), indexType(a.elementType())
}

func (Array[T]) elementType() reflect.Type { return reflect.TypeFor[T]() }

// isArray tells an Array from another package's struct that has its methods by embedding.
func isArray(t reflect.Type) bool { return t.PkgPath() == packagePath }

var packagePath = reflect.TypeFor[Index]().PkgPath()

func badArgument(arg any, rule string) error {
	if arg == nil {
		return errs.New(ErrIndex, "{} %s, not nil", rule)
	}
	return errs.New(ErrIndex, "{} %s, not %s", rule, reflect.TypeOf(arg).String())
}
