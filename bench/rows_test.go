package bench

import (
	"fmt"
	"testing"

	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// BenchmarkRow is named Row/set/row, for the rows of bench/compare.
func BenchmarkRow(b *testing.B) {
	sets, err := work.Sets("all", "")
	if err != nil {
		b.Fatal(err)
	}
	for _, set := range sets {
		for _, row := range set.Rows {
			b.Run(set.Name+"/"+row.Name, func(b *testing.B) { timeRow(b, row, work.Reuse) })
		}
	}
}

// timeResized times the call of a named row on a matrix of another shape.
func timeResized(b *testing.B, name string, rows, columns, axis int) {
	b.Helper()
	sets, err := work.Sets("all", "^"+name+"$")
	if err != nil {
		b.Fatal(err)
	}
	row := sets[0].Rows[0]
	row.Shape, row.Axis = []int{rows, columns}, axis
	timeRow(b, row, work.Reuse)
}

// BenchmarkOpsArgMaxShapes shows where searching rows overtakes searching columns.
func BenchmarkOpsArgMaxShapes(b *testing.B) {
	const size = 1 << 19
	for _, n := range []int{2, 3, 7, 10, 21, 80, 1000, 5000, size} {
		for axis, name := range []string{"columns/", "rows/"} {
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				timeResized(b, "best class", size/n, n, axis)
			})
		}
	}
}
