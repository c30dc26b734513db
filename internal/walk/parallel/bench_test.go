package parallel

import (
	"fmt"
	"testing"
	"time"
)

// delay is a task whose parts each take a fixed time.
type delay struct{ each time.Duration }

func (d *delay) Run(int) {
	for end, now := time.Now().Add(d.each), time.Now(); now.Before(end); {
		now = time.Now()
	}
}

func share(d *delay, total time.Duration) {
	parts := Reserve(int(total))
	d.each = total / time.Duration(parts)
	if parts == 1 {
		d.Run(0)
		return
	}
	defer Release()
	Run(d, parts)
}

// BenchmarkHandOff sets MinCost and startCost: it times jobs of a known length, in a row and after a pause.
func BenchmarkHandOff(b *testing.B) {
	d := &delay{}
	for _, total := range []time.Duration{4, 8, 50, 100, 400} {
		total *= time.Microsecond
		for _, pause := range []time.Duration{0, 300 * time.Microsecond} {
			b.Run(fmt.Sprintf("work=%v/pause=%v", total, pause), func(b *testing.B) {
				var spent time.Duration
				for range b.N {
					(&delay{pause}).Run(0)
					start := time.Now()
					share(d, total)
					spent += time.Since(start)
				}
				b.ReportMetric(float64(spent)/float64(b.N), "ns/job")
			})
		}
	}
}
