package verb

import (
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/internal/walk"
)

// DivideIntegers is the Combine that looks for a divisor of 0 before it writes anything.
func DivideIntegers(c *Call, value walk.Operand) error {
	w := walk.OverDims(value.Dims)
	defer w.End()
	w.AddLayout(walk.Read, value.Data, value.Dims, value.Width)
	w.Merge()
	zero := false
	for l := range w.Lines {
		for i := range l.N {
			zero = zero || typed.Load(l.Element(0, i), value.Width) == 0
		}
	}
	if zero {
		return errs.New(errs.ErrValue, "Div of integers has a divisor of 0")
	}
	return c.apply(nest.Div, &value)
}
