package asm

import "maps"

// This file has the instructions for numbers in fixed point.

func init() {
	maps.Copy(opcodes, map[string]uint32{
		"smull": 0x0e20c000, "sqrdmulh": 0x2e20b400, "sshl": 0x0e204400, "neg": 0x2e20b800, "sqxtn": 0x0e214800, "sqxtun": 0x2e212800,
	})
}

// Products multiplies the int16 lanes in half 0 or 1 of x and y, and returns int32 lanes.
func (a *ARM) Products(x, y *Reg, half int) *Reg {
	result, narrow := NewVec(), lanes(8<<half, 2)
	a.encode(opcode("smull", 2)|uint32(half)*whole, "smull"+[]string{" ", "2 "}[half]+lanes(16, 4)+", "+narrow+", "+narrow, result, x, y)
	return result
}
