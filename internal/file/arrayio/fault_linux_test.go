package arrayio_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/filetest"
	"github.com/ndkernel/ndkernel/internal/walk/parallel"
	"github.com/ndkernel/ndkernel/nd"
)

// forbidMiddlePage makes a page of f's mapping unreadable. A call checks only the last page beforehand, so it meets this one midway.
func forbidMiddlePage(t *testing.T, f *os.File) {
	before, _, _ := strings.Cut(string(filetest.Content(t, "/proc/self/maps")), f.Name())
	var lo, hi uintptr
	_, err := fmt.Sscanf(before[strings.LastIndexByte(before, '\n')+1:], "%x-%x", &lo, &hi)
	filetest.OK(t, err)
	page := uintptr(os.Getpagesize())
	if _, _, errno := syscall.Syscall(syscall.SYS_MPROTECT, lo+(hi-lo)/page/2*page, page, syscall.PROT_NONE); errno != 0 {
		t.Fatal(errno)
	}
}

// TestCallsAfterAFault checks that a call which a fault has cut short leaves nothing in pooled memory to mislead the next.
func TestCallsAfterAFault(t *testing.T) {
	needFaultAddresses(t)
	type ints = nd.Array[int32]
	const rows, columns = 200, 400
	healthy, everyRow := filetest.Counting(rows, columns), filetest.Counting(rows)
	get := func(index nd.Index) func(ints) (ints, error) {
		return func(a ints) (ints, error) { return a.Get(index) }
	}
	floats := func(formula func(x calc.Value[float32]) calc.Value[float32]) func(ints) (ints, error) {
		return func(a ints) (ints, error) { return calc.Cast[int32](formula(calc.Cast[float32](calc.Of(a)))).Eval() }
	}
	calls := map[string]func(a ints) (ints, error){
		"rows":    get(nd.Indices(everyRow)),
		"columns": get(nd.S(":, {}", everyRow)),
		"mask":    get(nd.Mask(nd.Greater(healthy, 7))),
		"Repeat":  func(a ints) (ints, error) { return a.Repeat(1, 3) },
		"Roll":    func(a ints) (ints, error) { return a.Roll(1, 2) },
		"Concat":  func(a ints) (ints, error) { return nd.Concat(1, a, a) },
		"Sort":    func(a ints) (ints, error) { return nd.Sort(a, 0) },
		"groups":  func(a ints) (ints, error) { return nd.ReduceBy(nd.Max, a, everyRow, rows) },
		"sum":     floats(func(x calc.Value[float32]) calc.Value[float32] { return x.Mul(x.Sin()).Sum() }),
		"Resize":  floats(func(x calc.Value[float32]) calc.Value[float32] { return x.Resize(calc.Cubic, 300, 50) }),
	}
	want := map[string]ints{}
	for name, call := range calls {
		want[name] = nd.Must(call(healthy))
	}
	f, l := stored(t, healthy, 0, binary.LittleEndian)
	broken := nd.Must(arrayio.Map[int32](in(f, l)))
	forbidMiddlePage(t, f)
	for _, threads := range []int{1, 4} {
		restore := parallel.Force(threads)
		for first, fails := range calls {
			for next, call := range calls {
				_, err := fails(broken)
				filetest.Refused(t, err, nd.ErrFault)
				filetest.Same(t, next+" after "+first, nd.Must(call(healthy)), want[next])
			}
		}
		restore()
	}
}
