package resize

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ndkernel/ndkernel/internal/array/alloc"
	"github.com/ndkernel/ndkernel/internal/kernel/resample"
)

// Every product here is converted before it is added to, which stops the compiler
// from fusing the two on some processors. So the weights are the same on all.

// scaling is the change of one axis from one length to another.
type scaling struct {
	filter   Filter
	from, to int
}

// recipe is all that the weights of an axis depend on.
type recipe struct {
	scaling
	kind     resample.Kind
	width    int // of an element
	start, n int // the new elements that are wanted
}

// units returns three distances, in a unit that makes them and every centre a whole number: that between
// old elements, that which the filter's curve calls 1, and that from which a weight is 0.
func (s scaling) units() (spacing, one, reach float64) {
	spacing = 2 * float64(s.to)
	if s.filter&alignCorners != 0 {
		spacing = float64(max(s.to-1, 1))
	}
	if one = spacing; s.filter.widens() {
		one = 2 * float64(max(s.from, s.to))
	}
	if s.filter == Area {
		return spacing, one, float64(s.from) + float64(s.to)
	}
	return spacing, one, one * [...]float64{Linear: 1, Cubic: 2, Lanczos: 3}[s.filter.plain()]
}

// taps returns the most old elements that a new one is made from.
func (s scaling) taps() int {
	spacing, _, reach := s.units()
	if taps := math.Ceil(2 * reach / spacing); taps < float64(s.from) {
		return max(int(taps), 1)
	}
	return s.from
}

// skips reports whether the filter reads at most one old element in every n.
func (s scaling) skips(n int) bool { return s.from/s.to/n >= s.taps() }

// period returns the fewest new elements that cover a whole number of old ones, and that number.
func (s scaling) period() (period, advance int) {
	if s.filter&alignCorners != 0 {
		s.from, s.to = s.from-1, max(s.to-1, 1)
	}
	a, b := s.from, s.to
	for b != 0 {
		a, b = b, a%b
	}
	return s.to / a, s.from / a
}

// centre returns an old element near the centre of new element i, and how many units past that centre it lies.
func (s scaling) centre(i int) (near int, past float64) {
	switch {
	case s.filter&alignCorners != 0:
		near, rest := mulDiv(uint64(i), uint64(s.from-1), uint64(max(s.to-1, 1)))
		return near, -rest
	case s.filter == NearestFloor:
		return mulDiv(uint64(i), uint64(s.from), uint64(s.to))
	}
	near, rest := mulDiv(2*uint64(i)+1, uint64(s.from), 2*uint64(s.to))
	return near, float64(s.to) - rest
}

// mulDiv returns the quotient and remainder of a*b / c. The product may overflow.
func mulDiv(a, b, c uint64) (int, float64) {
	high, low := bits.Mul64(a, b)
	quotient, rest := bits.Div64(high, low, c)
	return int(quotient), float64(rest)
}

// weigh makes the weights of every filter. It returns its scratch memory, for the next call.
func (r recipe) weigh(w *resample.Weights, scratch []float64) ([]float64, error) {
	taps := r.taps()
	if err := alloc.Check(taps, 2*longRun*8); err != nil { // the least that a pass holds of its source
		return scratch, err
	}
	if err := alloc.Check(r.n, 16+(taps+1)*r.width); err != nil {
		return scratch, err
	}
	// Shrinking makes every weight small, which leaves room for more bits. A sum of bytes has room for 22.
	shift := resample.LeastShift
	if r.filter.widens() && r.from/r.to > 2 {
		shift = min(shift+bits.Len(uint(r.from/r.to/2)), 22)
	}
	w.Reset(r.kind, r.width, r.n, taps, shift)
	scratch = slices.Grow(scratch[:0], taps)
	spacing, one, reach := r.units()
	period, advance := r.period()
	for i := range r.n {
		if i >= period && !r.filter.copies() {
			// Away from the edges, the weights repeat.
			if s := w.Spans[i-period]; s.First > 0 && s.End() < r.from-advance {
				w.Repeat(i, i-period, s.First+advance)
				continue
			}
		}
		near, past := r.centre(r.start + i)
		if r.filter.copies() {
			w.Spans[i] = resample.Span{First: near, Count: 1}
			continue
		}
		// These count from near. A filter that widens stops at the edges, and the others repeat the edge.
		low, high := int(math.Floor((-reach-past)/spacing))+1, int(math.Ceil((reach-past)/spacing))-1
		first, last := max(low, -near), min(high, r.from-1-near)
		if r.filter.widens() {
			low, high = first, last
		}
		weights, total := scratch[:min(last-first+1, taps)], 0.0
		clear(weights)
		for j := low; j <= high; j++ {
			weight := r.curve(math.Abs(float64(float64(j)*spacing)+past), one)
			weights[min(max(j-first, 0), len(weights)-1)] += weight
			total += weight
		}
		w.Set(i, near+first, weights, total)
	}
	return scratch, nil
}

// curve returns the weight of an old element at a distance that is within reach.
func (s *scaling) curve(distance, one float64) float64 {
	switch x := distance / one; s.filter {
	case Area: // the overlap of the two elements
		return min(float64(s.from)+float64(s.to)-distance, 2*float64(min(s.from, s.to)))
	case Lanczos:
		if x == 0 {
			return 1
		}
		return 3 * sinPi(x) * sinPi(x/3) / (math.Pi * math.Pi * x * x)
	case Cubic | antialias:
		return cubic(x, -0.5)
	case Cubic, Cubic | alignCorners:
		return cubic(x, -0.75)
	default:
		return 1 - x
	}
}

// cubic is Keys's cubic convolution, whose slope at 1 is a.
func cubic(x, a float64) float64 {
	if x < 1 {
		return float64((float64((a+2)*x)-(a+3))*x*x) + 1
	}
	return float64(a * (x - 1) * (x - 2) * (x - 2))
}

// sinPi returns the sine of πx by its series. Unlike math.Sin it is 0 at whole numbers, and the same on every processor.
func sinPi(x float64) float64 {
	whole := math.RoundToEven(x)
	angle, sum := math.Pi*(x-whole), 0.0
	for _, factorial := range [...]float64{
		1.0 / 121645100408832000, 1.0 / 355687428096000, 1.0 / 1307674368000, 1.0 / 6227020800,
		1.0 / 39916800, 1.0 / 362880, 1.0 / 5040, 1.0 / 120, 1.0 / 6, 1,
	} {
		sum = factorial - float64(angle*angle*sum)
	}
	return float64(1-int(whole)&1*2) * angle * sum
}
