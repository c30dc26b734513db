package opstest

import (
	. "github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// An operand is a tensor laid out in memory.
type operand struct {
	tensor
	laid Operand
}

// draw returns random elements in a random layout.
func draw(c *Case, f ref.Format, shape []int) operand {
	o := c.Operand(f, shape)
	return operand{tensor{shape, Unpack(f.Width, o.Elements(f.Width))}, o}
}

// dense lays t out in row-major order.
func dense(c *Case, f ref.Format, t tensor) operand {
	return operand{t, c.Lay(f, Dense, t.Shape, t.Bits)}
}

func vector(c *Case, f ref.Format, bits []uint64) operand {
	return dense(c, f, tensor{[]int{len(bits)}, bits})
}
