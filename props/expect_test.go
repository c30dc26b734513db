package props

import (
	"errors"
	"slices"
	"testing"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// Helpers for tests that spell out their answers.

// arange returns an array that holds its own row-major positions.
func arange(shape ...int) nd.Array[int] {
	return nd.Must(nd.FromSlice(UpTo(ref.Size(shape)), shape...))
}

func vector[T any](values ...T) nd.Array[T] { return nd.Vector(values) }

func reshaped[T any](a nd.Array[T], shape ...int) nd.Array[T] { return nd.Must(a.Reshape(shape...)) }

func backwards[T any](a nd.Array[T]) nd.Array[T] { return nd.Must(a.Get(nd.All().Step(-1))) }

func wantValues[T comparable](t *testing.T, a nd.Array[T], want ...T) {
	t.Helper()
	if got := a.ToSlice(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got[:min(len(got), 40)], want[:min(len(want), 40)])
	}
}

func wantShape[T any](t *testing.T, a nd.Array[T], want ...int) {
	t.Helper()
	if !slices.Equal(a.Shape(), want) {
		t.Errorf("got shape %v, want %v", a.Shape(), want)
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var errorKinds = []error{nd.ErrIndex, nd.ErrShape, nd.ErrSyntax, nd.ErrReadOnly, nd.ErrShortBuffer, nd.ErrTooLarge}

// wantError checks that err wraps kind and no other, and returns its numbers.
func wantError(t *testing.T, err, kind error) nd.Error {
	t.Helper()
	var details *nd.Error
	if !errors.As(err, &details) || slices.ContainsFunc(errorKinds, func(k error) bool { return errors.Is(err, k) != errors.Is(kind, k) }) {
		t.Errorf("got error <%v>, want one of kind <%v>", err, kind)
		return nd.Error{}
	}
	return *details
}

func errorOf[V any](_ V, err error) error { return err }

// panicOf returns the error that f panics with.
func panicOf(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}
