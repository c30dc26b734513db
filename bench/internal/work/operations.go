package work

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/nd"
)

// The exported methods that these types declare are the operations.
type (
	moves[T nd.Element] struct{ *call }
	// The loops of reals compute in N, which is float32 for a small float and T otherwise.
	reals[T nd.Real, N native] struct{ *call }
	masks                      struct{ *call }
	fixed                      struct{ *call }
)

// compiled holds what calls the library on one element type.
var compiled = map[spec.Type]calls{}

type calls struct {
	bindIndexing func(*indexing)
	receivers    func(*call) []any // the values whose methods are the type's operations
}

func compileMasks() {
	compiled[spec.Bool] = calls{bind[bool], func(c *call) []any { return []any{moves[bool]{c}, masks{c}} }}
}

func compileNumber[T nd.Number]() {
	compiled[nameOf[T]()] = calls{bindNumber[T], func(c *call) []any { return []any{moves[T]{c}} }}
}

func compileReal[T nd.Real, N native]() {
	compiled[nameOf[T]()] = calls{bindNumber[T], func(c *call) []any { return []any{moves[T]{c}, reals[T, N]{c}} }}
}

// operationsOn returns the operations of an element type by name, as they describe themselves to c.
func operationsOn(t spec.Type, c *call) map[spec.Family]func() {
	if calls, ok := compiled[t]; ok {
		return methods(calls.receivers(c)...)
	}
	return nil
}

func methods(receivers ...any) map[spec.Family]func() {
	found := map[spec.Family]func(){}
	for _, r := range receivers {
		for m, v := range reflect.ValueOf(r).Methods() {
			_, promoted := reflect.TypeFor[*Job]().MethodByName(m.Name)
			if f, ok := v.Interface().(func()); ok && !promoted {
				found[spec.Family(m.Name)] = f
			}
		}
	}
	return found
}

// Operations lists the operations that the sweep may draw for a type.
func Operations(t spec.Type) []spec.Family { return slices.Sorted(maps.Keys(operationsOn(t, nil))) }

// RandomOperation draws any operation, and then a type and arguments for it, of about size elements.
func RandomOperation(r *rand.Rand, size int) spec.Spec {
	types := typesByOperation()
	name := slices.Sorted(maps.Keys(types))[r.IntN(len(types))]
	return spec.Operation(r, name, types[name][r.IntN(len(types[name]))], size)
}

var typesByOperation = sync.OnceValue(func() map[spec.Family][]spec.Type {
	types := map[spec.Family][]spec.Type{}
	for _, t := range spec.Types {
		for _, name := range Operations(t) {
			types[name] = append(types[name], t)
		}
	}
	return types
})
