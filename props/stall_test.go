package props

import (
	"runtime"
	"testing"
	"time"

	"github.com/ndkernel/ndkernel/nd"
)

// A collection must stop every goroutine, so it cannot finish while one is in a loop that cannot be preempted.
// Each of these calls lasts for many collections, if it lets them through.
func TestScaleLongCallsLetTheCollectorRun(t *testing.T) {
	if skipUnlessScale(t); runtime.GOMAXPROCS(0) < 2 {
		t.Skip("needs two cores")
	}
	defer nd.SetMaxThreads(nd.SetMaxThreads(1))
	const bytes, fewest = 1 << 30, 8
	rows, buf := nd.Must(nd.Full[uint8](1, 2, bytes/2)), nd.Must(nd.Full[uint8](1, bytes)).ToSlice()
	positions := nd.Must(nd.Full[int64](0, bytes/8))
	for name, call := range map[string]func(){
		"a mask of long rows": func() { nd.Must(rows.GetInto(buf, nd.Bools(true, true))) },
		"the position check":  func() { nd.Must(nd.Resolve([]int{1}, nd.Indices(positions))) },
		"SequenceMask":        func() { nd.Must(nd.SequenceMask(nd.Vector([]int{bytes / 2}), bytes)) },
	} {
		done := make(chan bool)
		go func() { call(); close(done) }()
		collections, longest := 0, time.Duration(0)
		for running := true; running; collections++ {
			start := time.Now()
			runtime.GC()
			longest = max(longest, time.Since(start))
			select {
			case <-done:
				running = false
			default:
			}
		}
		if t.Logf("%s: %d collections, the longest in %v", name, collections, longest); collections < fewest {
			t.Errorf("%s let only %d collections finish", name, collections)
		}
	}
}
