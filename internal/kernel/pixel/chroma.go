package pixel

import "encoding/binary"

// These loops interpolate a halved colour plane as libjpeg does: a pixel takes three parts of its nearest
// sample and one of the next nearest, along each halved axis. near and far are those two rows of samples.

// Blender is a leaf that equals the loop of Blend or Double on n samples, a multiple of its Least.
// Double's reads one more sample on either side, and takes its two biases as 16 bits each.
type Blender func(dst, near, far *uint8, n, bias int)

// Blend sets each byte of dst from the samples at its position. bias is added before rounding down, in quarters.
func Blend(dst, near, far []uint8, bias int) {
	near, far = near[:len(dst)], far[:len(dst)]
	done := 0
	if leaf := blendLeaves.For(len(dst)); leaf != nil {
		done = len(dst) - len(dst)%leaf.Least
		leaf.Run(&dst[0], &near[0], &far[0], done, bias)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = uint8((3*int(near[i]) + int(far[i]) + bias) >> 2)
	}
}

// Double sets two bytes of dst for each sample from first on. The samples at the ends of a row are their own
// neighbours. left and right are added to the two bytes before rounding down, in sixteenths.
func Double(dst, near, far []uint8, first, left, right int) {
	far = far[:len(near)]
	column := func(i int) int { return 3*int(near[i]) + int(far[i]) }
	for i := first; len(dst) >= 2; {
		done := 1
		if inner := min(len(dst)/2, len(near)-1-i); i > 0 && inner >= 8 { // samples with both neighbours
			done = doubleInner(dst, near[i-1:][:inner+2], far[i-1:][:inner+2], left, right)
		} else {
			dst[0] = uint8((3*column(i) + column(max(i-1, 0)) + left) >> 4)
			dst[1] = uint8((3*column(i) + column(min(i+1, len(near)-1)) + right) >> 4)
		}
		dst, i = dst[2*done:], i+done
	}
}

// doubleInner is Double for samples from near[1] on, short of the last. It returns how many it took.
// Without a leaf it takes four at a time, in the 16-bit lanes of a word. Benchmark: "from YCbCr", in the Go tier.
func doubleInner(dst, near, far []uint8, left, right int) (done int) {
	if leaf := doubleLeaves.For(len(near) - 2); leaf != nil {
		done = (len(near) - 2) / leaf.Least * leaf.Least
		leaf.Run(&dst[0], &near[1], &far[1], done, left|right<<16)
		return done
	}
	const ones, lowBytes = 0x0001000100010001, 0x00ff00ff00ff00ff
	spread := func(b []uint8) uint64 {
		w := uint64(binary.LittleEndian.Uint32(b))
		w = (w | w<<16) & 0x0000ffff0000ffff
		return (w | w<<8) & lowBytes
	}
	before := 3*spread(near) + spread(far) // the columns to the left of the four samples
	for ; done+8 <= len(near); done += 4 {
		next := 3*spread(near[done+4:]) + spread(far[done+4:])
		this, after := 3*(before>>16|next<<48), before>>32|next<<32
		even, odd := this+before+uint64(left)*ones, this+after+uint64(right)*ones
		binary.LittleEndian.PutUint64(dst[2*done:], even>>4&lowBytes|odd<<4&^lowBytes)
		before = next
	}
	return done
}
