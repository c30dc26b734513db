package tmpl

import (
	"fmt"
	"strings"

	. "github.com/dave/jennifer/jen"

	"github.com/ndkernel/ndkernel/gen/table"
	"github.com/ndkernel/ndkernel/internal/kernel/nest"
)

// kernel is one family and operation on one element type, at any rank.
type kernel struct {
	element
	family nest.Family
	op     nest.Op
}

// pairRank stands for the kernel of rank 1 that picks by two indices.
const pairRank = 0

// function emits the kernel of one rank. The innermost loops are the family's
// own; each further rank is one more loop of a fixed nest around them.
func (k kernel) function(rank int) Code {
	doc := fmt.Sprintf("is the rank-%d %s kernel that %ss a", rank, k.family, k.op)
	if k.op.IsArithmetic() {
		doc = fmt.Sprintf("is the %s kernel that applies %s to a", k.family, k.op)
	}
	var body []Code
	if rank == 2 && k.hasLeaves() {
		run := Qual(leafPkg, "Run").Call(append([]Code{Id("k"), Id("l")}, operands...)...)
		body = append(body, If(field("Leaf").Op("!=").Qual(nestPkg, "NoLeaf")).Block(run, Return()))
	}
	switch {
	case rank == pairRank:
		doc, body = fmt.Sprintf("is the kernel that picks by two indices, to %s", k.op), k.pair()
	case rank > 2:
		body = append(body, around(rank, 2, k.callAt))
	case k.family == nest.Slice:
		body = append(body, k.slice(rank)...)
	case k.family == nest.Pick && rank == 1 && k != k.shared():
		body = append(body, k.shared().call(rank, Id("l")))
	case k.family == nest.Pick:
		body = append(body, k.pick(rank)...)
	case rank == 2 && k.family == nest.Mask:
		body = append(body, k.shortMask(), around(rank, 1, k.callAt))
	case rank == 2:
		body = append(body, around(rank, 1, k.callAt))
	case k.family == nest.Gather:
		body = append(body, k.gather()...)
	default:
		body = append(body, k.mask()...)
	}
	types := k.typeParams()
	if k.indexed() {
		types = append(types, Id("I").Qual(nestPkg, "Position"))
	}
	return declare(k.name(rank), doc, types, max(rank, 1), body...)
}

func (k kernel) name(rank int) string {
	if rank == pairRank {
		return "pair" + title(k.op) + k.Name
	}
	return fmt.Sprintf("%s%s%d%s", k.family, title(k.op), rank, k.Name)
}

// shared returns the kernel whose longest loops k uses.
func (k kernel) shared() kernel {
	if !k.op.IsArithmetic() {
		k.element = k.bits()
	}
	return k
}

func (k kernel) indexed() bool { return k.family == nest.Gather || k.family == nest.Pick }

// hasLeaves reports whether a plan may give k a leaf.
func (k kernel) hasLeaves() bool {
	return !k.generic() && (k.op.IsCommon() || k.family != nest.Mask)
}

// selected is the condition under which a nest asks for k.
func (k kernel) selected() Code {
	return field("Family").Op("==").Qual(nestPkg, title(k.family)).Op("&&").Add(field("Op")).Op("==").Qual(nestPkg, title(k.op))
}

// call emits a call of k on the caller's own operands.
func (k kernel) call(rank int, loops Code) Code { return k.callAt(rank, loops, operands...) }

// callAt emits a call of k at other addresses, with the caller's index type.
func (k kernel) callAt(rank int, loops Code, addresses ...Code) Code {
	return k.callWith("I", rank, loops, addresses...)
}

func (k kernel) callWith(position string, rank int, loops Code, addresses ...Code) Code {
	var types []Code
	if k.generic() {
		types = append(types, Id("T"))
	}
	if k.indexed() {
		types = append(types, Id(position))
	}
	return Id(k.name(rank)).Types(types...).Call(append([]Code{Id("k"), loops}, addresses...)...)
}

// move emits k's operation on the elements at addresses a and b.
func (k kernel) move(a, b Code) Code {
	if k.op.IsArithmetic() {
		return k.accumulate(a, b)
	}
	dst, src := k.direct(a, b)
	// The compiler moves an array at once, but a complex number part by part. The wider kind
	// stays in parts, since whole stores to rows that collide in the cache were slower.
	if k.Class == table.Complex && k.Width == 8 {
		parts := Index(Lit(2)).Id(fmt.Sprint("float", k.Bits()))
		return load(parts, dst).Op("=").Add(load(parts, src))
	}
	return k.deref(dst).Op("=").Add(k.deref(src))
}

// direct orders something of a and the same of b as destination and source.
func (k kernel) direct(a, b Code) (dst, src Code) {
	if k.op == nest.Read {
		return b, a
	}
	return a, b
}

func (e element) goType() Code {
	switch {
	case e.generic():
		return Id("T")
	case e.Class == table.SmallFloat:
		return Qual(halfPkg, e.Name)
	}
	return Id(e.Go(""))
}

func (e element) typeParams() []Code {
	if e.generic() {
		return []Code{Id("T").Any()}
	}
	return nil
}

// width is the size of an element, which the compiler knows.
func (e element) width() Code { return sizeOf(e.goType()) }

// deref is the element at address p.
func (e element) deref(p Code) *Statement { return load(e.goType(), p) }

// elements is the slice of n elements at address p.
func (e element) elements(p, n Code) Code {
	return Qual("unsafe", "Slice").Call(Parens(Op("*").Add(e.goType())).Call(p), n)
}

func title(s fmt.Stringer) string { return strings.ToUpper(s.String()[:1]) + s.String()[1:] }
