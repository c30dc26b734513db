package parallel

import (
	"fmt"
	"testing"
	"time"
)

// delay is a task that takes a fixed time on one thread.
type delay struct{ total time.Duration }

func (*delay) Split(parts, _ int) int { return parts }

func (d *delay) Run(_, parts int) {
	for end, now := time.Now().Add(d.total/time.Duration(parts)), time.Now(); now.Before(end); {
		now = time.Now()
	}
}

// BenchmarkHandOff sets MinCost and startCost: it times jobs of a known length, in a row and after a pause.
func BenchmarkHandOff(b *testing.B) {
	for _, total := range []time.Duration{4, 8, 50, 100, 400} {
		total *= time.Microsecond
		d := &delay{total}
		for _, pause := range []time.Duration{0, 300 * time.Microsecond} {
			b.Run(fmt.Sprintf("work=%v/pause=%v", total, pause), func(b *testing.B) {
				var spent time.Duration
				for range b.N {
					(&delay{pause}).Run(0, 1)
					start := time.Now()
					Do(d, int(total))
					spent += time.Since(start)
				}
				b.ReportMetric(float64(spent)/float64(b.N), "ns/job")
			})
		}
	}
}
