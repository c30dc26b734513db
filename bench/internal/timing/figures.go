package timing

import (
	"math"
	"strconv"
)

// GeoMean returns the geometric mean of the ratios that are not NaN.
func GeoMean(ratios []float64) float64 {
	var sum, n float64
	for _, r := range ratios {
		if !math.IsNaN(r) {
			sum, n = sum+math.Log(r), n+1
		}
	}
	return math.Exp(sum / n)
}

// Figure formats x with three significant digits, or as a whole number if it
// has more. NaN, which stands for no measurement, is a dash.
func Figure(x float64) string {
	switch {
	case math.IsNaN(x):
		return "-"
	case x == 0:
		return "0"
	}
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(x)))), 64)
}

// Micros formats seconds as microseconds.
func Micros(seconds float64) string { return Figure(seconds * 1e6) }
