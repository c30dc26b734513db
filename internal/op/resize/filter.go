package resize

import (
	"fmt"

	"github.com/ndkernel/ndkernel/internal/array/errs"
)

// Filter is a way to read between elements: one of the constants, perhaps with an option.
type Filter uint8

// The filters, which package calc documents.
const (
	Nearest Filter = iota
	NearestFloor
	Linear
	Cubic
	Lanczos
	Area
)

// The options.
const (
	antialias Filter = 1 << (6 + iota)
	alignCorners
)

// Antialias returns f widened, when it shrinks, to cover all the old elements.
func (f Filter) Antialias() Filter { return f | antialias }

// AlignCorners returns f with the centres of the first and last elements kept in place.
func (f Filter) AlignCorners() Filter { return f | alignCorners }

// plain returns f without its options.
func (f Filter) plain() Filter { return f &^ (antialias | alignCorners) }

// String returns f as a program spells it.
func (f Filter) String() string {
	name := fmt.Sprintf("Filter(%d)", uint8(f.plain()))
	if f.plain() <= Area {
		name = [...]string{"Nearest", "NearestFloor", "Linear", "Cubic", "Lanczos", "Area"}[f.plain()]
	}
	if f&antialias != 0 {
		name += ".Antialias()"
	}
	if f&alignCorners != 0 {
		name += ".AlignCorners()"
	}
	return name
}

// CheckResize returns an error unless resizing takes f.
func (f Filter) CheckResize() error {
	switch {
	case f.plain() > Area:
		return errs.New(errs.ErrValue, "%s is not a filter", f.String())
	case f != f.plain() && f.plain() != Linear && f.plain() != Cubic:
		return errs.New(errs.ErrValue, "%s is not a filter: only Linear and Cubic take an option", f.String())
	case f == f.Antialias().AlignCorners():
		return errs.New(errs.ErrValue, "%s is not a filter: it may have one option or the other", f.String())
	}
	return nil
}

// CheckSample returns an error unless Sample takes f.
func (f Filter) CheckSample() error {
	if f != Nearest && f != Linear {
		return errs.New(errs.ErrValue, "the filter must be Linear or Nearest, not %s", f.String())
	}
	return nil
}

// copies reports whether each new element is an old one.
func (f Filter) copies() bool { return f == Nearest || f == NearestFloor }

// widens reports whether f covers all the old elements, however much it shrinks.
func (f Filter) widens() bool { return f&antialias != 0 || f == Lanczos || f == Area }

// overshoots reports whether f has negative weights, so that a sum can leave the range of its terms.
func (f Filter) overshoots() bool { return f.plain() == Cubic || f == Lanczos }
