package walk

import "slices"

// Cut is one axis of a tiling, with the place of the current tile on it.
type Cut struct {
	Start, N int // the positions of the current tile

	length, size int // of the whole axis, and of each tile but the last
	count        int // of tiles along the axis
	index        int // of the current one
}

// tiling cuts a box of positions into smaller boxes, numbered in row-major order.
type tiling []Cut

// add appends an axis of the given length, which is cut as Cut.divide says.
func (t tiling) add(length, size, least int) tiling {
	t = slices.Grow(t, 1)[:len(t)+1]
	c := &t[len(t)-1]
	c.length = length
	c.divide(size, least)
	return t
}

// divide cuts the axis into pieces of the given size, and moves to the first. If
// fewer than least positions would be left over, the last piece takes them too.
func (c *Cut) divide(size, least int) {
	c.size, c.count = c.length, 1
	if size < c.length {
		c.size, c.count = size, c.length/size
		if c.length%size >= max(least, 1) {
			c.count++
		}
	}
	c.moveTo(0)
}

func (c *Cut) moveTo(index int) {
	c.index, c.Start, c.N = index, index*c.size, c.size
	if index == c.count-1 {
		c.N = c.length - c.Start
	}
}

// count returns the number of tiles.
func (t tiling) count() int {
	n := 1
	for i := range t {
		n *= t[i].count
	}
	return n
}

// seek moves to the tile with the given number.
func (t tiling) seek(number int) {
	for i := len(t) - 1; i >= 0; i-- {
		if c := &t[i]; c.count > 1 {
			c.moveTo(number % c.count)
			number /= c.count
		}
	}
}

// next moves to the next tile. After the last it moves to the first, and reports false.
func (t tiling) next() bool {
	for i := len(t) - 1; i >= 0; i-- {
		if c := &t[i]; c.index+1 < c.count {
			c.moveTo(c.index + 1)
			return true
		}
		t[i].moveTo(0)
	}
	return false
}
