package work

import (
	"fmt"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// parts returns three inputs of the Spec's shape and layout.
func (k moves[T]) parts() (arrays []nd.Array[T], flat func() [3][]T) {
	var each [3]func() []T
	for i := range each {
		var a nd.Array[T]
		a, each[i] = k.input(fmt.Sprint("a", i))
		arrays = append(arrays, a)
	}
	return arrays, func() [3][]T { return [3][]T{each[0](), each[1](), each[2]()} }
}

// interleave takes runs of n elements from each part in turn.
func interleave[T any](out []T, parts [3][]T, n int) {
	x, y, z := parts[0], parts[1], parts[2]
	if n == 1 {
		for i := range x {
			triple := out[3*i:][:3]
			triple[0], triple[1], triple[2] = x[i], y[i], z[i]
		}
		return
	}
	for at := 0; at < len(x); at += n {
		for i, part := range parts {
			copy(out[3*at+i*n:], part[at:at+n])
		}
	}
}

func (k moves[T]) Concat() {
	parts, x := k.parts()
	n := spec.Size(k.shape[k.Axis:])
	ours(k.call, func() (nd.Array[T], error) { return nd.Concat(k.Axis, parts...) })
	into(k.call, func(buf []T) (nd.Array[T], error) { return nd.ConcatInto(buf, k.Axis, parts...) })
	loop(k.call, func(out []T) { interleave(out, x(), n) })
	k.both("concatenate((a0, a1, a2), axis)")
}

// Stack puts its new axis after the Spec's.
func (k moves[T]) Stack() {
	parts, x := k.parts()
	n := spec.Size(k.shape[k.Axis+1:])
	ours(k.call, func() (nd.Array[T], error) { return nd.Stack(k.Axis+1, parts...) })
	into(k.call, func(buf []T) (nd.Array[T], error) { return nd.StackInto(buf, k.Axis+1, parts...) })
	loop(k.call, func(out []T) { interleave(out, x(), n) })
	k.both("stack((a0, a1, a2), axis + 1)")
}

// ListJoin reads the three arrays of a list.
func (k moves[T]) ListJoin() {
	parts, x := k.parts()
	list, kept := nd.NewList[T]("parts"), x()
	for i, part := range parts {
		if list.Append(part) != nil {
			return
		}
		kept[i] = slices.Clone(kept[i])
	}
	ours(k.call, variant(k.call, map[spec.Via]func() (nd.Array[T], error){
		"Concat": func() (nd.Array[T], error) { return list.Concat(0) },
		"Stack":  func() (nd.Array[T], error) { return list.Stack(0) },
		"Gather": func() (nd.Array[T], error) { return list.Gather(0, 1, 2) },
	}))
	loop(k.call, func(out []T) { interleave(out, kept, len(kept[0])) })
	k.heapOnly()
}

// ListStore copies one array into a list, and returns the copy.
func (k moves[T]) ListStore() {
	a, x := k.input("a")
	list, batch := nd.NewList[T]("copy"), nd.Must(a.Unsqueeze(0))
	store := variant(k.call, map[spec.Via]func() error{
		"Put":         func() error { return list.Put(0, a) },
		"Insert":      func() error { list = nd.NewList[T]("copy"); return list.Insert(0, a) },
		"Scatter":     func() error { return list.Scatter(batch, 0) },
		"SplitList":   func() (err error) { list, err = nd.SplitList("copy", a, 0, a.Dim(0)); return err },
		"UnstackList": func() (err error) { list, err = nd.UnstackList("copy", batch, 0); return err },
	})
	ours(k.call, func() (nd.Array[T], error) {
		if err := store(); err != nil {
			return a, err
		}
		return list.Get(0)
	})
	loop(k.call, func(out []T) { copy(out, x()) })
	k.heapOnly()
}
