package main

import (
	"math"
	"strings"

	"github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

var float32s, float64s = vec.Type{Class: vec.Float, Width: 4}, vec.Type{Class: vec.Float, Width: 8}

// vecType returns the type of lanes that hold e, which is not a small float.
func (e elem) vecType() vec.Type {
	return vec.Type{Class: vec.Class(strings.ToLower(string(e.class))), Width: e.width}
}

// hasCast reports whether a conversion gets leaves, on the tiers that have the instructions.
func hasCast(from, to elem) bool {
	switch {
	case from == to, from.integer() && to.integer() && from.width == to.width:
		return false // a copy
	case from.integer() && from.width == 8 && to == bf16:
		return false // no float holds it exactly on the way
	}
	return true
}

// cast describes the leaf that loads into lanes of 4 or 8 bytes, converts there, and narrows the result.
func cast(from, to elem) vec.Leaf {
	return func(m vec.Machine) (least int) {
		widest := max(from.lane(), to.lane())
		// Wide lanes hold a 32-bit integer exactly, which serves where the tier cannot convert it or a float32 would round it twice.
		toFloat := from.integer() && !to.integer()
		if toFloat && from.width == 4 && (to == bf16 || !m.Converts(float32s, from.vecType())) {
			widest = 8
		}
		if from.integer() && to.integer() {
			widest = max(from.width, to.width)
		}
		dst, x, lanes := m.Arg("dst"), m.Arg("x"), m.Size()/widest
		sweep(m, lanes, func(i vec.Reg) vec.Vec {
			source := vec.Mem{Base: x, Index: i, Scale: from.width}
			if from.integer() {
				return fromInteger(m, from, to, widest, source)
			}
			if small, ok := vec.Smalls[from.name()]; ok {
				return fromFloat(m, float32s, to, small.Widen(m, m.LoadPart(small.Loaded, vec.Type{Class: vec.Int, Width: from.width}, source, lanes)))
			}
			return fromFloat(m, from.vecType(), to, m.LoadPart(from.vecType(), from.vecType(), source, lanes))
		}, dst, to.width)
		return lanes
	}
}

// fromInteger loads integers into lanes of the given width, and converts them.
func fromInteger(m vec.Machine, from, to elem, width int, source vec.Mem) vec.Vec {
	held := vec.Type{Class: from.vecType().Class, Width: width}
	v := m.Load(held, from.vecType(), source)
	if from.width < width {
		held.Class = vec.Int
	}
	switch {
	case to.integer() && to.width == width:
		return v
	case to.integer():
		return m.Convert(to.vecType(), held, v)
	case to == f64 && from.width == 8:
		return m.Convert(float64s, held, v)
	case width == 8 && from.width < 8:
		return fromFloat(m, float64s, to, vec.Math{Lanes: m, Type: float64s}.FromSmallInt(v))
	}
	return fromFloat(m, float32s, to, m.Convert(float32s, held, v))
}

// fromFloat converts lanes that hold floats of type t.
func fromFloat(m vec.Machine, t vec.Type, to elem, v vec.Vec) vec.Vec {
	if t == float32s && to.width == 8 {
		t, v = float64s, m.Convert(float64s, float32s, v)
	}
	f := vec.Math{Lanes: m, Type: t}
	if to.integer() {
		return vec.Saturate(m, t, to.vecType(), v)
	}
	small, isSmall := vec.Smalls[to.name()]
	if t == float64s && isSmall { // the vector form of half.RoundToOdd
		const dropped = 1<<40 - 1
		sticky := f.Unsigned().Add(f.And(v, f.Bits(dropped)), f.Bits(dropped))
		v = f.And(f.Or(v, sticky), f.Bits(math.MaxUint64^dropped))
	}
	if t == float64s && to != f64 {
		v = m.Convert(float32s, float64s, v)
	}
	if isSmall {
		return small.Round(m, v)
	}
	return v
}
