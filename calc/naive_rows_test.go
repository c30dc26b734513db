package calc_test

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// This file is the part of the naive evaluator that takes whole rows.

// alongAxes computes a step on each row of x in turn.
func alongAxes(s step, x tensor) (tensor, error) {
	var kept, along, dropped []int
	out, axes, length := tensor{format: x.format, shape: slices.Clone(x.shape)}, s.Ints, 1
	if s.is("TopK", "ArgTopK") {
		axes = s.Ints[1:]
	}
	for axis, n := range x.shape {
		if len(axes) > 0 && !slices.Contains(axes, axis) && !slices.Contains(axes, axis-len(x.shape)) {
			kept, dropped = append(kept, axis), append(dropped, n)
			continue
		}
		along, length = append(along, axis), length*n
		if s.reduces() {
			out.shape[axis] = 1
		} else if s.is("TopK", "ArgTopK") {
			out.shape[axis] = s.Ints[0]
		}
	}
	if s.is("Count", "ArgMax", "ArgMin", "ArgTopK") {
		out.format = counts
	}
	switch {
	case length == 0 && s.is("ArgMax", "ArgMin"), s.is("TopK", "ArgTopK") && s.Ints[0] > length:
		return out, nd.ErrShape
	case length == 0 && s.is("Min", "Max", "Mean", "Var", "Std", "Quantile"):
		return out, nd.ErrValue
	case !isFloat(x.format) && s.is("Mean", "Var", "Std", "Quantile", "LogSumExp", "Softmax", "LogSoftmax"):
		return out, nd.ErrValue
	}
	// byRows lists the numbers of the elements of a shape, one row after another.
	byRows := func(shape []int) []uint64 {
		numbers := nd.Must(nd.Must(nd.Arange[uint64](ref.Size(shape))).Reshape(shape...))
		return nd.Must(numbers.Transpose(slices.Concat(kept, along)...)).ToSlice()
	}
	from, to := byRows(x.shape), byRows(out.shape)
	out.bits = make([]uint64, len(to))
	if s.reduces() && !s.Keep {
		out.shape = dropped
	}
	slack, row := make([]float64, len(to)), tensor{format: x.format, bits: make([]uint64, length)}
	for ; len(to) > 0; from = from[length:] {
		for j, i := range from[:length] {
			row.bits[j] = x.bits[i]
		}
		result, err := overRow(s, row)
		if err != nil {
			return out, err
		}
		for j, bits := range result.bits {
			out.bits[to[j]] = bits
			if result.slack != nil {
				slack[to[j]], out.slack = result.slack[j], slack
			}
		}
		to = to[len(result.bits):]
	}
	return out, nil
}

// ranked returns the positions of a row from least to greatest, or with a sign of -1 the other way.
// NaN is the greatest, and equal elements keep their order.
func ranked(row tensor, sign int) []int {
	positions, f := proptest.UpTo(len(row.bits)), row.format
	slices.SortFunc(positions, func(i, j int) int {
		if isFloat(f) { // cmp.Compare puts NaN first
			return cmp.Or(sign*cmp.Compare(-row.float(j), -row.float(i)), i-j)
		}
		return cmp.Or(sign*f.Order(row.bits[i], row.bits[j]), i-j)
	})
	return positions
}

// byRank computes a step that orders a row.
func byRank(s step, row tensor) (out tensor) {
	var positions []int
	switch firstNaN := slices.IndexFunc(row.bits, row.format.IsNaN); {
	case s.Op == "Sort":
		positions = ranked(row, 1)
	case s.is("TopK", "ArgTopK"):
		positions = ranked(row, -1)[:s.Ints[0]]
	case firstNaN >= 0:
		positions = []int{firstNaN}
	case s.Op == "ArgMax":
		positions = ranked(row, -1)[:1]
	default:
		positions = ranked(row, 1)[:1]
	}
	for _, i := range positions {
		if s.is("Sort", "TopK") {
			out.bits = append(out.bits, row.bits[i])
		} else {
			out.bits = append(out.bits, uint64(i))
		}
	}
	return out
}

// runningExtremes computes CumMax or CumMin.
func runningExtremes(op string, row tensor) (out tensor) {
	f, best, pairwise := row.format, row.bits[0], map[string]string{"CumMax": "Maximum", "CumMin": "Minimum"}[op]
	for i, b := range row.bits {
		if isFloat(f) {
			best = rounded(f, commonStep(pairwise, f.Float(best), row.float(i), 0))
		} else if f.Order(b, best) > 0 == (op == "CumMax") {
			best = b
		}
		out.bits = append(out.bits, best)
	}
	return out
}

func quantile(row tensor, q float64) tensor {
	f, order := row.format, ranked(row, 1)
	place := q * float64(len(order)-1)
	a, b, share := row.float(order[int(place)]), row.float(order[int(math.Ceil(place))]), place-math.Floor(place)
	v, slack := a, 0.0
	if slices.ContainsFunc(row.bits, f.IsNaN) {
		v = math.NaN()
	} else if a != b {
		v = a*(1-share) + b*share
	}
	if !math.IsInf(v, 0) {
		slack = 2*ulp(f, a) + 2*ulp(f, b)
	}
	return tensor{bits: []uint64{rounded(f, v)}, slack: []float64{slack}}
}

func overRow(s step, row tensor) (out tensor, err error) {
	op := s.Op
	switch {
	case s.is("Sort", "TopK", "ArgTopK", "ArgMax", "ArgMin"):
		return byRank(s, row), nil
	case s.is("CumMax", "CumMin"):
		return runningExtremes(op, row), nil
	case op == "Quantile":
		return quantile(row, s.Q), nil
	case row.format == boolean:
		n := len(slices.DeleteFunc(slices.Clone(row.bits), func(b uint64) bool { return b == 0 }))
		out.bits = []uint64{map[string]uint64{"Any": ref.Bit(n > 0), "All": ref.Bit(n == len(row.bits)), "Count": uint64(n)}[op]}
		return out, nil
	case isFloat(row.format):
		return overFloats(op, row), nil
	case op == "Min":
		return tensor{bits: []uint64{slices.MinFunc(row.bits, row.format.Order)}}, nil
	case op == "Max":
		return tensor{bits: []uint64{slices.MaxFunc(row.bits, row.format.Order)}}, nil
	}
	f, total, term := row.format, big.NewInt(int64(ref.Bit(op == "Prod"))), new(big.Int)
	emit := func() {
		switch bits := uint64(total.Int64()) & f.Mask(); {
		case f.Signed && total.IsInt64() && f.Int(bits) == total.Int64():
			out.bits = append(out.bits, bits)
		case !f.Signed && total.IsUint64() && total.Uint64() <= f.Mask():
			out.bits = append(out.bits, total.Uint64())
		default:
			err = nd.ErrValue
		}
	}
	for _, b := range row.bits {
		if term.SetUint64(b); f.Signed {
			term.SetInt64(f.Int(b))
		}
		if op != "Prod" {
			total.Add(total, term)
		} else if total.BitLen() <= 64 || b == 0 {
			total.Mul(total, term)
		}
		if op == "CumSum" {
			emit()
		}
	}
	if op != "CumSum" {
		emit()
	}
	return out, err
}

func overFloats(op string, row tensor) (out tensor) {
	f, n := row.format, float64(len(row.bits))
	emit := func(v, slack float64) {
		out.bits, out.slack = append(out.bits, rounded(f, v)), append(out.slack, slack)
	}
	least, greatest, product, running := math.Inf(1), math.Inf(-1), 1.0, math.Copysign(0, -1)
	var sum, magnitude compensated
	var power int // of 2, by which the product is scaled
	for i := range row.bits {
		v := row.float(i)
		fraction, own := math.Frexp(v)
		fraction, carried := math.Frexp(product * fraction)
		least, greatest, product, power = min(least, v), max(greatest, v), fraction, power+own+carried
		sum.add(v)
		magnitude.add(math.Abs(v))
		if op == "CumSum" {
			running += v
			out.bits = append(out.bits, rounded(f, running))
		}
	}
	// A pairwise sum rounds about this many times. Where some order would overflow, anything goes.
	slack := (16 + math.Log2(n+1)) * ulp(f, magnitude.value()) / 2
	if f.Float(rounded(f, 2*magnitude.value())) > math.MaxFloat64 {
		slack = math.Inf(1)
	}
	switch op {
	case "Min":
		out.bits = []uint64{rounded(f, least)}
	case "Max":
		out.bits = []uint64{rounded(f, greatest)}
	case "Sum":
		emit(sum.value(), slack)
	case "Mean":
		emit(sum.value()/n, slack/n+ulp(f, sum.value()/n))
	case "Prod":
		product = math.Ldexp(product, power)
		emit(product, n*ulp(f, product))
	case "Var", "Std":
		switch v, slack := variance(row, sum.value()/n, slack/n+ulp(f, sum.value()/n)); {
		case !(math.Abs(least) <= math.MaxFloat64 && math.Abs(greatest) <= math.MaxFloat64):
			emit(math.NaN(), 0)
		case op == "Var" || math.IsInf(slack, 1):
			emit(v, slack)
		default:
			emit(math.Sqrt(v), math.Sqrt(v+slack)-math.Sqrt(max(v-slack, 0))+ulp(f, math.Sqrt(v)))
		}
	case "Softmax", "LogSoftmax", "LogSumExp":
		var exps compensated
		shifted := tensor{format: f}
		for i := range row.bits {
			shifted.bits = append(shifted.bits, rounded(f, row.float(i)-greatest))
			exps.add(math.Exp(shifted.float(i)))
		}
		if logarithm := math.Log(exps.value()); op == "LogSumExp" {
			if math.IsInf(greatest, 0) {
				emit(greatest, 0)
			} else {
				emit(greatest+logarithm, ulp(f, greatest)+6*ulp(f, logarithm)+20*ulp(f, 1))
			}
			break
		}
		for i := range row.bits {
			if v := math.Exp(shifted.float(i)) / exps.value(); op == "Softmax" {
				emit(v, 24*ulp(f, v))
			} else {
				v = shifted.float(i) - math.Log(exps.value())
				emit(v, 6*ulp(f, v)+20*ulp(f, 1))
			}
		}
	}
	return out
}

// variance returns that of a row, and a bound on its error, given the mean and a bound on its error.
func variance(row tensor, mean, meanSlack float64) (v, slack float64) {
	f, n := row.format, float64(len(row.bits))
	var squares compensated
	for i := range row.bits {
		squares.add((row.float(i) - mean) * (row.float(i) - mean))
	}
	v = squares.value() / n
	slack = 2*meanSlack*meanSlack + (12+math.Log2(n))*ulp(f, v)
	if mayOverflow := f.Float(rounded(f, 2*n*(v+slack))) > math.MaxFloat64; mayOverflow || math.IsInf(meanSlack, 1) {
		return v, math.Inf(1)
	}
	return v, slack
}

// compensated is a sum that keeps what rounding has lost.
type compensated struct{ sum, lost float64 }

func (c *compensated) add(v float64) {
	next := c.sum + v
	if math.Abs(v) > math.Abs(c.sum) {
		c.sum, v = v, c.sum
	}
	c.sum, c.lost = next, c.lost+(c.sum-next+v)
}

func (c *compensated) value() float64 {
	if math.IsNaN(c.lost) || math.IsInf(c.lost, 0) {
		return c.sum
	}
	return c.sum + c.lost
}
