package vec

// Abreast is the Lanes that works on several vectors as one, an instruction at a time. A long
// formula runs faster so, because the processor always has another vector to get on with.
type Abreast struct {
	lanes Lanes
	count int
	vecs  [][]Vec
	masks [][]Mask
}

// NewAbreast returns the Lanes of count vectors of l.
func NewAbreast(l Lanes, count int) *Abreast { return &Abreast{lanes: l, count: count} }

// Gather returns the vectors that part gives, for each k under the count, as one.
func (a *Abreast) Gather(part func(k int) Vec) Vec {
	return number[Vec](&a.vecs, listOf(a.count, part))
}

// Parts is the inverse of Gather.
func (a *Abreast) Parts(v Vec) []Vec { return a.vecs[v] }

func listOf[T any](count int, part func(k int) T) []T {
	parts := make([]T, count)
	for k := range parts {
		parts[k] = part(k)
	}
	return parts
}

// Has implements Lanes.
func (a *Abreast) Has(op Op, t Type) bool { return a.lanes.Has(op, t) }

// Do implements Lanes.
func (a *Abreast) Do(op Op, t Type, operands ...Vec) Vec {
	return a.Gather(func(k int) Vec {
		return a.lanes.Do(op, t, listOf(len(operands), func(j int) Vec { return a.vecs[operands[j]][k] })...)
	})
}

// Constant implements Lanes.
func (a *Abreast) Constant(width int, bits uint64) Vec {
	v := a.lanes.Constant(width, bits)
	return a.Gather(func(int) Vec { return v })
}

// Shift implements Lanes.
func (a *Abreast) Shift(width int, v Vec, count int) Vec {
	return a.Gather(func(k int) Vec { return a.lanes.Shift(width, a.vecs[v][k], count) })
}

// Compare implements Lanes.
func (a *Abreast) Compare(r Relation, t Type, x, y Vec) Mask {
	return number[Mask](&a.masks, listOf(a.count, func(k int) Mask { return a.lanes.Compare(r, t, a.vecs[x][k], a.vecs[y][k]) }))
}

// Select implements Lanes.
func (a *Abreast) Select(t Type, m Mask, yes, no Vec) Vec {
	return a.Gather(func(k int) Vec { return a.lanes.Select(t, a.masks[m][k], a.vecs[yes][k], a.vecs[no][k]) })
}

// HowManyAbreast returns how many vectors have room to go through a formula together, and keeps registers for them.
// The formula has so many operands, and the leaf keeps one more vector beside them. A leaf asks at most once.
func HowManyAbreast(m Machine, operands int, formula func(l Lanes, in []Vec) Vec) int {
	const masks, spare = 7, 3 // the fewest registers for masks on any tier, and those that one instruction may use up
	s, surveying := m.(*survey)
	if !surveying {
		return m.(hoisted).abreast
	}
	p := &pressure{Lanes: m}
	p.value(false, int(formula(p, listOf(operands, func(int) Vec { return Vec(p.value(false)) }))))
	vectors, shared := p.peak(func(life) bool { return true }), operands+spare
	most := min(s.target.abreast, masks/max(p.peak(func(l life) bool { return l.mask }), 1))
	s.abreast = max(min(most, (s.target.registers-shared)/vectors), 1)
	if needed := min(s.abreast*vectors+shared, s.target.registers); s.abreast > 1 || needed > s.room {
		s.room = needed
	}
	return s.abreast
}

// pressure is the Lanes that emits nothing, and notes how long each value lives. Value i is made at time i.
type pressure struct {
	Lanes
	lives []life
}

type life struct {
	mask bool
	end  int // the time of its last use
}

func (p *pressure) value(mask bool, operands ...int) int {
	for _, v := range operands {
		if v >= 0 {
			p.lives[v].end = len(p.lives)
		}
	}
	return number[int](&p.lives, life{mask: mask})
}

// peak returns the most values of some kind that live at once.
func (p *pressure) peak(counts func(life) bool) (most int) {
	for now := range p.lives {
		live := 0
		for _, l := range p.lives[:now+1] {
			if l.end > now && counts(l) {
				live++
			}
		}
		most = max(most, live)
	}
	return most
}

func (p *pressure) Do(_ Op, _ Type, v ...Vec) Vec {
	return Vec(p.value(false, listOf(len(v), func(i int) int { return int(v[i]) })...))
}
func (p *pressure) Constant(int, uint64) Vec      { return -1 }
func (p *pressure) Shift(_ int, v Vec, _ int) Vec { return Vec(p.value(false, int(v))) }
func (p *pressure) Compare(_ Relation, _ Type, a, b Vec) Mask {
	return Mask(p.value(true, int(a), int(b)))
}
func (p *pressure) Select(_ Type, m Mask, a, b Vec) Vec {
	return Vec(p.value(false, int(m), int(a), int(b)))
}
