package calc

import (
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/formula/expr"
	"github.com/ndkernel/ndkernel/internal/index"
	"github.com/ndkernel/ndkernel/nd"
)

// The engine knows nothing of package nd. This file is where its types are unwrapped: an Array is a
// view.View and nothing else, and an Index is an index.Item. These declarations stop compiling if either grows.
var (
	_ [unsafe.Sizeof(view.View{})]byte  = [unsafe.Sizeof(nd.Array[byte]{})]byte{}
	_ [unsafe.Sizeof(index.Item{})]byte = [unsafe.Sizeof(nd.Index{})]byte{}
)

func headerOf[T any](a *nd.Array[T]) *view.View { return (*view.View)(unsafe.Pointer(a)) }

func itemsOf(idx []nd.Index) []index.Item {
	return unsafe.Slice((*index.Item)(unsafe.Pointer(unsafe.SliceData(idx))), len(idx))
}

func indexOf(it index.Item) nd.Index { return *(*nd.Index)(unsafe.Pointer(&it)) }

// addressOf returns where buf starts.
func addressOf[T any](buf []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(buf)) }

// elementIn returns the element that starts a word.
func elementIn[T any](word uint64) T { return *(*T)(unsafe.Pointer(&word)) }

// appendNodes appends the node of each value.
func appendNodes[T nd.Real](nodes []*expr.Node, values []Value[T]) []*expr.Node {
	for _, v := range values {
		nodes = append(nodes, v.node)
	}
	return nodes
}
