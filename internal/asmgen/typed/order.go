package main

import (
	"fmt"

	"github.com/ndkernel/ndkernel/internal/asmgen/asm"
	. "github.com/ndkernel/ndkernel/internal/asmgen/vec"
)

// searches emits the leaves that look for great keys in elements of type e.
func (o output) searches(e elem) {
	emit := func(name string, describe func(k keyer) int, slot *asm.Slot) {
		Emit(o.Package, name+e.name(), func(m Machine) int { return describe(newKeyer(m, e)) }, slot)
	}
	slot := func(name, funcType string) *asm.Slot { return o.Slot(fmt.Sprint(name, e.name(), "Leaves"), funcType) }
	rows := slot("rows", "Rows")
	emit("keys", keyer.keys, slot("keys", "Each"))
	emit("rows", keyer.rows, rows)
	emit("longRows", keyer.longRows, rows)
	emit("columns", keyer.columns, slot("columns", "Columns"))
	emit("maxima", keyer.maxima, slot("maxima", "Each"))
	emit("above", keyer.above, slot("above", "Above"))
}

// keyer is the vector form of typed.Order.Key, for a leaf whose arguments p and q are the Flip and the Inf.
type keyer struct {
	Machine
	elem
	own, wide         Math // signed lanes of the element's width, and of the width that keys are kept in
	native            bool // whether the processor can compare the elements as floats
	flip, offset, nan Vec
}

func newKeyer(m Machine, e elem) keyer {
	k := keyer{Machine: m, elem: e, native: e == f32 || e == f64, flip: m.Splat(e.width, m.Arg("p"))}
	k.own, k.wide = Math{Lanes: m, Type: Type{Class: Int, Width: e.width}}, Math{Lanes: m, Type: Type{Class: Int, Width: e.lane()}}
	if !e.integer() {
		inf := m.Splat(e.width, m.Arg("q"))
		k.offset = k.own.Add(inf, k.own.Bits(k.own.SignBit()))
		k.nan = k.own.Add(k.own.Add(k.offset, inf), k.own.Bits(1))
	}
	return k
}

func (k keyer) floats() Type { return Type{Class: Float, Width: k.width} }

// at addresses an element, some elements past x[i].
func (k keyer) at(x, i Reg, ahead int) Mem {
	return Mem{Base: x, Index: i, Scale: k.width, Offset: ahead * k.width}
}

// flipped loads a vector of elements, and does the first step of making their keys.
func (k keyer) flipped(from Mem) Vec { return k.own.Xor(k.Load(k.own.Type, k.own.Type, from), k.flip) }

// key does the other steps.
func (k keyer) key(v Vec) Vec {
	if k.integer() {
		return v
	}
	folded := k.IfNegative(k.width, v, k.own.Sub(k.own.Bits(k.own.SignBit()), v), v)
	return k.own.Min(k.own.Add(folded, k.offset), k.nan)
}

// lanes is how many keys fill a vector once they are wide.
func (k keyer) lanes() int { return k.Size() / k.lane() }

func (k keyer) wideKeys(from Mem) Vec {
	v := k.key(k.own.Xor(k.LoadPart(k.own.Type, k.own.Type, from, k.lanes()), k.flip))
	if k.width < k.lane() {
		v = k.Widen(k.wide.Type, k.own.Type, v)
	}
	return v
}

// cover runs body on the elements from i to n, step at a time. The last step is moved back to end at n.
func (k keyer) cover(i, n Reg, step int, body func()) {
	last, top, done := k.Address(Mem{Base: n, Offset: -step}), k.NewLabel(), k.NewLabel()
	check := k.NewLabel()
	k.JumpIf(last, Less, i, check)
	k.Mark(top)
	body()
	k.Point(i, Mem{Base: i, Offset: step})
	k.JumpIf(i, LessEqual, last, top)
	k.Mark(check)
	k.JumpIf(n, LessEqual, i, done)
	k.Point(i, Mem{Base: last})
	k.JumpIf(i, Less, n, top)
	k.Mark(done)
}

// across returns a vector whose first lane combines all those of v.
func (k keyer) across(m Math, combine func(m Math, a, b Vec) Vec, v Vec) Vec {
	for half := k.Size() / 2; half >= m.Width; half /= 2 {
		v = combine(m, v, k.Next(v, half))
	}
	return v
}

// visit notes position in the lanes where v is greater than the best so far.
func (k keyer) visit(best, where, v, position Vec) {
	k.Assign(where, k.wide.If(k.wide.Less(best, v), position, where))
	k.Assign(best, k.wide.Max(best, v))
}

func (k keyer) keys() int {
	dst, x, i, invert := k.Arg("dst"), k.Arg("x"), k.Int(0), k.Splat(k.lane(), k.Arg("r"))
	k.cover(i, k.Arg("n"), k.lanes(), func() {
		k.Store(Mem{Base: dst, Index: i, Scale: k.lane()}, k.wide.Xor(k.wideKeys(k.at(x, i, 0)), invert), k.Size())
	})
	return k.lanes()
}

// eachRow stores, for each row, the position that find returns.
func (k keyer) eachRow(find func(x, n Reg, result Mem)) {
	dst, x, n, stride := k.Arg("dst"), k.Arg("x"), k.Arg("n"), k.Arg("stride")
	Repeat(k, k.Arg("rows"), func() {
		find(x, n, Mem{Base: dst})
		k.Point(dst, Mem{Base: dst, Offset: 8})
		Advance(k, stride, x)
	})
}

// rows keeps each lane's best key and the step that brought it, then takes the
// lowest position among the lanes that hold the best of all.
func (k keyer) rows() int {
	w, lanes, counting := k.wide, k.lanes(), make([]byte, 16)
	for i := range counting {
		counting[i] = byte(i)
	}
	offsets, step := k.Load(w.Type, Type{Class: Uint, Width: 1}, Mem{Base: k.Data(counting)}), w.Bits(uint64(lanes))
	tail := w.Add(offsets, w.Sub(k.Splat(w.Width, k.Arg("n")), step))
	k.eachRow(func(x, n Reg, result Mem) {
		best, where, now, i := k.Copy(k.wideKeys(Mem{Base: x})), k.Copy(offsets), k.Copy(offsets), k.Int(lanes)
		Below(k, i, k.Address(Mem{Base: n, Offset: -lanes}), lanes, func() {
			k.Assign(now, w.Add(now, step))
			k.visit(best, where, k.wideKeys(k.at(x, i, 0)), now)
		})
		k.visit(best, where, k.wideKeys(k.at(x, n, -lanes)), tail)
		greatest := k.First(w.Width, k.across(w, Math.Max, best))
		first := k.across(w, Math.Min, w.If(w.Equal(best, greatest), where, w.Bits(w.SignBit()-1)))
		if w.Width < 8 {
			first = k.Widen(Type{Class: Uint, Width: 8}, w.Unsigned().Type, first)
		}
		k.Store(result, first, 8)
	})
	return lanes
}

// longRows keeps no positions in vectors. It finds the first block that holds the
// greatest key, which takes a maximum for each vector, and then looks through that block. Benchmark: "best token of each row".
func (k keyer) longRows() int {
	const vectors, leastBlocks = 8, 4
	lanes := k.Size() / k.width
	k.eachRow(func(x, n Reg, result Mem) {
		best, block, i := k.Copy(k.own.Bits(k.own.SignBit())), k.Int(0), k.Int(0)
		var greatest func(first, count int) Vec // of some vectors from x[i]; if native, not yet as keys
		greatest = func(first, count int) Vec {
			switch {
			case count > 1 && k.native:
				return k.Do(Max, k.floats(), greatest(first, count/2), greatest(first+count/2, count/2))
			case count > 1:
				return k.own.Max(greatest(first, count/2), greatest(first+count/2, count/2))
			case k.native:
				return k.flipped(k.at(x, i, first*lanes))
			}
			return k.key(k.flipped(k.at(x, i, first*lanes)))
		}
		k.cover(i, n, vectors*lanes, func() {
			v, next := greatest(0, vectors), k.NewLabel()
			if k.native {
				v = k.key(v)
			}
			k.JumpIfNone(next, k.own.Less(best, v))
			k.Assign(best, k.First(k.width, k.across(k.own, Math.Max, v)))
			k.Point(block, Mem{Base: i})
			k.Mark(next)
		})
		// The search stops at the block's last vector even if a racing writer has removed the key.
		top, found, last := k.NewLabel(), k.NewLabel(), k.Address(Mem{Base: block, Offset: (vectors - 1) * lanes})
		k.StoreInt(result, block)
		k.Point(block, Mem{Base: block, Offset: -lanes})
		k.Mark(top)
		k.JumpIf(last, LessEqual, block, found)
		k.Point(block, Mem{Base: block, Offset: lanes})
		same := k.own.Equal(k.key(k.flipped(k.at(x, block, 0))), best)
		k.JumpIfNone(top, same)
		k.StoreInt(result, k.Address(Mem{Base: block, Index: k.TakeBit(k.Bits(k.width, same)), Scale: 1}))
		k.Mark(found)
	})
	return leastBlocks * vectors * lanes
}

// columns walks down the rows with a few vectors of columns at a time, and at the end with one.
func (k keyer) columns() int {
	w, lanes, i := k.wide, k.lanes(), k.Int(0)
	bests, wheres, x, first := k.Arg("best"), k.Arg("at"), k.Arg("x"), k.Arg("first")
	walk := func(vectors int) {
		best, where := k.down(x, i, vectors)
		for j := range best {
			at := func(base Reg) Mem { return Mem{Base: base, Index: i, Scale: w.Width, Offset: j * k.Size()} }
			fresh := k.NewLabel()
			k.JumpIf(first, Equal, 0, fresh)
			earlier := k.Load(w.Type, w.Type, at(bests))
			k.Assign(where[j], w.If(w.Less(earlier, best[j]), where[j], k.Load(w.Type, w.Type, at(wheres))))
			k.Assign(best[j], w.Max(earlier, best[j]))
			k.Mark(fresh)
			k.Store(at(bests), best[j], k.Size())
			k.Store(at(wheres), where[j], k.Size())
		}
	}
	n, vectors := k.Arg("n"), k.Size()/16 // as many as there are registers for
	Below(k, i, k.Address(Mem{Base: n, Offset: 1 - vectors*lanes}), vectors*lanes, func() { walk(vectors) })
	k.cover(i, n, lanes, func() { walk(1) })
	return lanes
}

// down returns the best keys of some vectors of columns from x[i], and their rows. It compares
// floats as floats (the benchmark row "paint"), and goes down again with keys if their sum is NaN.
func (k keyer) down(x, i Reg, vectors int) (best, where []Vec) {
	w, done := k.wide, k.NewLabel()
	for range vectors {
		best, where = append(best, k.Copy(k.flip)), append(where, k.Copy(k.flip))
	}
	eachRow := func(lowest Vec, visit func(j int, from Mem, now Vec)) {
		now, row, stride := k.Copy(k.Splat(w.Width, k.Arg("first"))), k.Address(k.at(x, i, 0)), k.Arg("stride")
		for j := range best {
			k.Assign(best[j], lowest)
			k.Assign(where[j], now)
		}
		Repeat(k, k.Arg("rows"), func() {
			for j := range best {
				visit(j, Mem{Base: row, Offset: j * k.lanes() * k.width}, now)
			}
			k.Assign(now, w.Add(now, w.Bits(1)))
			Advance(k, stride, row)
		})
	}
	if k.native {
		f := Math{Lanes: k, Type: k.floats()}
		sum, ofRow := k.Copy(k.flip), Vec(0) // the flip of floats is a zero
		eachRow(k.offset, func(j int, from Mem, now Vec) {
			v := k.flipped(from)
			k.Assign(where[j], w.If(f.Less(best[j], v), now, where[j]))
			k.Assign(best[j], k.RoughMax(k.width, best[j], v))
			if j > 0 {
				v = f.Add(ofRow, v)
			}
			if ofRow = v; j == vectors-1 {
				k.Assign(sum, f.Add(sum, ofRow))
			}
		})
		for _, v := range best {
			k.Assign(v, k.key(v))
		}
		k.JumpIfNone(done, k.Exceeds(f.Type, sum, sum))
	}
	eachRow(w.Bits(w.SignBit()), func(j int, from Mem, now Vec) { k.visit(best[j], where[j], k.wideKeys(from), now) })
	k.Mark(done)
	return best, where
}

// maxima takes the maxima of floats as floats, in one instruction that may pass over NaN.
func (k keyer) maxima() int {
	dst, x, n, i, lanes := k.Arg("dst"), k.Arg("x"), k.Arg("n"), k.Int(0), k.lanes()
	lowest := k.wide.Bits(k.wide.SignBit())
	if k.native {
		lowest = k.offset // the bits of -Inf
	}
	walk := func(vectors int) {
		best, row := make([]Vec, vectors), k.Address(k.at(x, i, 0))
		for j := range best {
			best[j] = k.Copy(lowest)
		}
		Repeat(k, k.Arg("r"), func() {
			for j, v := range best {
				if from := (Mem{Base: row, Offset: j * lanes * k.width}); k.native {
					k.Assign(v, k.RoughMax(k.width, v, k.flipped(from)))
				} else {
					k.Assign(v, k.wide.Max(v, k.wideKeys(from)))
				}
			}
			k.Point(row, k.at(row, n, 0))
		})
		for j, v := range best {
			if k.native {
				v = k.key(v)
			}
			k.Store(Mem{Base: dst, Index: i, Scale: k.lane(), Offset: j * k.Size()}, v, k.Size())
		}
	}
	for vectors := 8; vectors > 1; vectors /= 2 {
		if vectors < 8 || k.native || k.Size() == 64 { // there are registers enough
			Below(k, i, k.Address(Mem{Base: n, Offset: 1 - vectors*lanes}), vectors*lanes, func() { walk(vectors) })
		}
	}
	k.cover(i, n, lanes, func() { walk(1) })
	return lanes
}

// above tests up to four vectors at a time, and lists the lanes of the few that have any. The first
// vector is followed by aligned ones and the last ends at n, so a position may come up twice.
func (k keyer) above() int {
	lanes := k.Size() / k.width
	dst, x, n, room, i, count, latest := k.Arg("dst"), k.Arg("x"), k.Arg("n"), k.Arg("room"), k.Int(0), k.Int(0), k.Int(-1)
	t, key, done := k.own.Type, k.key, k.NewLabel()
	if k.native {
		t, key = k.floats(), func(v Vec) Vec { return v }
	}
	limit := key(k.own.Xor(k.Splat(k.width, k.Arg("limit")), k.flip))
	list := func(vectors int) {
		masks, top, next := make([]Mask, vectors), k.NewLabel(), k.NewLabel()
		for j := range masks {
			masks[j] = k.Exceeds(t, key(k.flipped(k.at(x, i, j*lanes))), limit)
		}
		k.JumpIfNone(next, masks...)
		hits, seen := k.Bits(k.width, masks...), k.NewLabel()
		k.Mark(top)
		position := k.Address(Mem{Base: i, Index: k.TakeBit(hits), Scale: 1})
		k.JumpIf(position, LessEqual, latest, seen)
		k.Point(latest, Mem{Base: position})
		k.StoreInt(Mem{Base: dst, Index: count, Scale: 8}, position)
		k.Point(count, Mem{Base: count, Offset: 1})
		k.JumpIf(count, Equal, room, done)
		k.Mark(seen)
		k.JumpIf(hits, NotEqual, 0, top)
		k.Mark(next)
	}
	list(1)
	k.Point(i, Mem{Base: k.ToAligned(x, k.width)})
	together := min(4, 64/lanes)
	Below(k, i, k.Address(Mem{Base: n, Offset: 1 - together*lanes}), together*lanes, func() { list(together) })
	k.cover(i, n, lanes, func() { list(1) })
	k.Mark(done)
	k.SetResult(count)
	return lanes
}
