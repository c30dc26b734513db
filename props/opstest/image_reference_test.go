package opstest

import (
	"math"
	"slices"

	"github.com/ndkernel/ndkernel/props/ref"
)

// grid is an array of any real type, in row-major order.
type grid struct {
	Shape  []int
	Values []float64
}

// term is an old element and its weight.
type term struct {
	at     int
	weight float64
}

func triangle(x float64) float64 { return max(1-math.Abs(x), 0) }

func keys(a float64) func(float64) float64 {
	return func(x float64) float64 {
		switch x = math.Abs(x); {
		case x <= 1:
			return (a+2)*x*x*x - (a+3)*x*x + 1
		case x < 2:
			return a*x*x*x - 5*a*x*x + 8*a*x - 4*a
		}
		return 0
	}
}

func lanczos(x float64) float64 {
	switch {
	case x == 0:
		return 1
	case math.Abs(x) >= 3 || x == math.Round(x):
		return 0
	}
	return math.Sin(math.Pi*x) / (math.Pi * x) * math.Sin(math.Pi*x/3) / (math.Pi * x / 3)
}

var curves = map[string]func(float64) float64{
	"Linear": triangle, "Linear.AlignCorners()": triangle, "Linear.Antialias()": triangle,
	"Cubic": keys(-0.75), "Cubic.AlignCorners()": keys(-0.75), "Cubic.Antialias()": keys(-0.5), "Lanczos": lanczos,
}

// termsOf returns what new element i is made from, when an axis goes from one length to another.
// Each distance is one division of whole numbers, so a weight that should be 0 is.
func termsOf(filter string, from, to, i int) (terms []term) {
	old, now, at := float64(from), float64(to), float64(i)
	switch filter {
	case "Nearest":
		return []term{{int((at + 0.5) * old / now), 1}}
	case "NearestFloor":
		return []term{{int(at * old / now), 1}}
	}
	weights, total := map[int]float64{}, 0.0
	// These bounds only save time.
	low, high := int(at*old/now)-4*(from/to+2), int(at*old/now)+4*(from/to+2)
	for j := low; j <= high; j++ {
		x, inside, weight := float64(j), 0 <= j && j < from, 0.0
		switch filter {
		case "Linear", "Cubic":
			weight = curves[filter](((x+0.5)*now - (at+0.5)*old) / now)
		case "Linear.AlignCorners()", "Cubic.AlignCorners()":
			weight = curves[filter]((x*max(now-1, 1) - at*(old-1)) / max(now-1, 1))
		case "Area":
			weight = max(min((x+1)*now, (at+1)*old)-max(x*now, at*old), 0)
		default:
			if inside {
				weight = curves[filter](((x+0.5)*now - (at+0.5)*old) / max(old, now))
			}
		}
		if weight != 0 {
			weights[min(max(j, 0), from-1)] += weight
			total += weight
		}
	}
	for j, weight := range weights {
		terms = append(terms, term{j, weight / total})
	}
	slices.SortFunc(terms, func(a, b term) int { return a.at - b.at })
	return terms
}

// resized returns g at another shape, later axes first. After each axis, it applies between to every element.
func (g grid) resized(filter string, shape []int, between func(float64) float64) grid {
	for axis, to := range slices.Backward(shape) {
		from := g.Shape[axis]
		if from == to {
			continue
		}
		outer, inner := ref.Size(g.Shape[:axis]), ref.Size(g.Shape[axis+1:])
		next := grid{slices.Clone(g.Shape), make([]float64, outer*to*inner)}
		next.Shape[axis] = to
		for i := range to {
			terms := termsOf(filter, from, to, i)
			for o := range outer {
				for c := range inner {
					sum := 0.0
					for _, t := range terms {
						sum += t.weight * g.Values[(o*from+t.at)*inner+c]
					}
					next.Values[(o*to+i)*inner+c] = between(sum)
				}
			}
		}
		g = next
	}
	return g
}

// sampled returns a row of g's other axes for each position on its first ones.
func (g grid) sampled(filter string, at [][]float32) (values []float64) {
	row := ref.Size(g.Shape[len(at):])
	for i := range at[0] {
		corners := []term{{0, 1}}
		for axis, positions := range at {
			x, more := float64(positions[i]), []term{}
			if filter == "Nearest" {
				x = math.RoundToEven(x)
			}
			for _, j := range []float64{math.Floor(x), math.Floor(x) + 1} {
				for _, c := range corners {
					if 0 <= j && j < float64(g.Shape[axis]) && triangle(x-j) > 0 {
						more = append(more, term{c.at*g.Shape[axis] + int(j), c.weight * triangle(x-j)})
					}
				}
			}
			corners = more
		}
		for k := range row {
			sum := 0.0
			for _, c := range corners {
				sum += c.weight * g.Values[c.at*row+k]
			}
			values = append(values, sum)
		}
	}
	return values
}

// saturating returns what an element of a format does with a number that it cannot hold.
func saturating(f ref.Format) func(float64) float64 {
	low, high := 0.0, math.Ldexp(1, 8*f.Width)-1
	switch {
	case f.Fraction != 0:
		low, high = math.Inf(-1), math.Inf(1)
	case f.Signed:
		low, high = -(high+1)/2, (high-1)/2
	}
	return func(x float64) float64 { return min(max(x, low), high) }
}
