package proptest

import (
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/ref"
)

func TestOperandsHoldTheirValues(t *testing.T) {
	ForAll(t, 200, holdsValues[bool], holdsValues[int8], holdsValues[nd.Float16], holdsValues[float64])
}

func holdsValues[T nd.Element](c *Case) {
	shape := c.Shape(0)
	a, values := Array[T](c, shape...)
	placed := Place(c, values, shape...)
	target, before := Target[T](c, shape...)
	c.Everywhere(func() {
		Equal(c, a, shape, values)
		Equal(c, placed, shape, values)
		Equal(c, target, shape, before)
		c.Succeed(target.Set(a))
		Equal(c, target, shape, values)
	})
}

func TestFaultsAreCaught(t *testing.T) {
	ones := []int8{1, 1, 1}
	faults := map[string]func(*Case){
		"element 1 of 3": func(c *Case) { Equal(c, nd.Vector([]int8{1, 2, 1}), []int{3}, ones) },
		"shape [3]":      func(c *Case) { Equal(c, nd.Vector(ones), []int{3, 1}, ones) },
		"to an input": func(c *Case) {
			a := Place(c, ones, 3)
			c.Everywhere(func() { c.Succeed(a.Fill(2)) })
		},
		"out of bounds": func(c *Case) {
			buf := Buffer[int8](c, 3)
			for cap(buf) == 3 {
				buf = Buffer[int8](c, 3)
			}
			c.Everywhere(func() { buf[:4][3]++ })
		},
		"first setting": func(c *Case) {
			calls := 0
			c.Everywhere(func() { calls++; Stable(c, nd.Scalar(calls)) })
		},
	}
	if runtime.GOOS == "linux" {
		faults["panic"] = func(c *Case) {
			b := c.arena.Take(c.Dice, 1, noise(), 7, PageAfter)
			c.Note(slices.Max(unsafe.Slice(&b[0], 8)))
		}
	}
	for want, property := range faults {
		if err := newCase(&Arena{T: t}, SeedFor(t), 10).run(property); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got <%v>, want a failure that says %q", err, want)
		}
	}
}

func TestRealsFollowTheTypeTable(t *testing.T) {
	for of := range dtype.All() {
		if listed := slices.ContainsFunc(Reals, func(f ref.Format) bool { return f.Name == of.String() }); listed != of.IsReal() {
			t.Errorf("%v: real is %t, but listed in Reals is %t", of, of.IsReal(), listed)
		}
	}
}
