package props

import (
	"flag"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/ndkernel/ndkernel/nd"
	. "github.com/ndkernel/ndkernel/props/proptest"
)

var scale = flag.Bool("scale", false, "run the tests that need 10 GiB of memory")

func skipUnlessScale(t *testing.T) {
	t.Helper()
	if !*scale || intSize < 8 {
		t.Skip("needs -scale and 64 bits")
	}
	t.Cleanup(debug.FreeOSMemory)
}

// period is a prime, so an offset cut to 31 or 32 bits lands on a different value.
const period = 251

// repeated fills b with unit, over and over.
func repeated(b, unit []byte) []byte {
	for n := copy(b, unit); n < len(b); {
		n += copy(b[n:], b[:n])
	}
	return b
}

func wantRepeated(t *testing.T, what string, got, unit []byte) {
	t.Helper()
	block := slices.Repeat(unit, 1<<20/len(unit)+1)
	for at := 0; at < len(got); at += len(block) {
		piece := got[at:min(at+len(block), len(got))]
		if err := Differ(piece, block[:len(piece)], 1); err != nil {
			t.Fatalf("%s: after %d bytes: %v", what, at, err)
		}
	}
}

// TestScalePast32Bits reads and writes, in each family, a selection of more
// than 2^32 elements, which passes 2^31 on the way.
func TestScalePast32Bits(t *testing.T) {
	skipUnlessScale(t)
	const width = 4 * period
	rows := min(math.MaxInt, 1<<32)/width + 1000
	ramp, flipped, columns := make([]byte, width), make([]byte, width), make([]int, width)
	for i := range width {
		ramp[i], flipped[width-1-i], columns[i] = byte(i%period), byte(i%period), width-1-i
	}
	data, buffer := make([]byte, rows*width), make([]byte, rows*width)
	a := reshaped(nd.Vector(data), rows, width)
	trues := nd.Vector(slices.Repeat([]bool{true}, max(rows, width)))
	for _, c := range []struct {
		name  string
		index nd.Index
		want  []byte
	}{
		{"copy", nd.All(), ramp},
		{"slice", nd.S(":, ::-1"), flipped},
		{"one long flip", nd.Flat(nd.All().Step(-1)), flipped},
		{"gather rows", nd.Ints(UpTo(rows)...), ramp},
		{"gather columns", nd.Gather(1, nd.Vector(columns)), flipped},
		{"pick", nd.Pick(1, nd.Must(nd.Vector(columns).Broadcast(rows, width))), flipped},
		{"mask rows", nd.Mask(trues), ramp},
		{"mask", nd.Mask(nd.Must(nd.Must(trues.Get(nd.To(width))).Broadcast(rows, width))), ramp},
	} {
		t.Run(c.name, func(t *testing.T) {
			repeated(data, ramp)
			clear(buffer)
			value := nd.Must(a.GetInto(buffer, c.index))
			wantRepeated(t, "GetInto", buffer, c.want)
			succeed(t, a.Fill(255, c.index))
			wantRepeated(t, "Fill", data, []byte{255})
			succeed(t, a.Set(value, c.index))
			wantRepeated(t, "Set", data, ramp)
		})
	}
	t.Run("positions and a dense mask", func(t *testing.T) {
		flat, mask := nd.Vector(repeated(data, ramp)), SliceOf[bool](buffer)
		clear(mask)
		var positions []int64
		var want []byte
		for _, edge := range []int64{1 << 31, 1 << 32} {
			for p := edge - 100; p < edge+100; p++ {
				positions, want, mask[p] = append(positions, p), append(want, byte(p%period)), true
			}
		}
		for _, idx := range []nd.Index{nd.Indices(nd.Vector(positions)), nd.Pick(0, nd.Vector(positions)), nd.Bools(mask...)} {
			wantValues(t, nd.Must(flat.Get(idx)), want...)
			succeed(t, nd.Accumulate(flat, nd.Add, nd.Scalar[byte](1), idx))
			for i, p := range positions {
				if data[p] != want[i]+1 {
					t.Fatalf("element %d is %d after adding 1 to %d", p, data[p], want[i])
				}
			}
			succeed(t, flat.Set(nd.Vector(want), idx))
			wantRepeated(t, "Set", data, ramp)
		}
	})
}

// TestScaleIsLinear asserts that no memory grows with the input. It only logs
// the times, which depend on the machine: run it with -v.
func TestScaleIsLinear(t *testing.T) {
	skipUnlessScale(t)
	const rows = 1 << 19 // 2^22 elements, the most that a benchmark uses
	// The first may fit in the cache, so only the other two compare fairly.
	sizes := []*workload{newWorkload(rows), newWorkload(10 * rows), newWorkload(20 * rows)}
	for name, indexing := range indexings {
		report := name
		for _, v := range []verb{getInto, set, fill} {
			var best [3]time.Duration
			for i, w := range sizes {
				w.verb, best[i] = v, time.Hour
				for range 3 {
					start := time.Now()
					indexing(w)
					best[i] = min(best[i], time.Since(start))
				}
				if _, bytes := allocated(func() { indexing(w) }); bytes > 64<<10 {
					t.Errorf("%s, %s on %d elements allocates %d bytes", name, v, w.a.Size(), bytes)
				}
			}
			report += fmt.Sprintf("; %s %.1f× at 10×, then %.1f× at twice that", v, float64(best[1])/float64(best[0]), float64(best[2])/float64(best[1]))
		}
		t.Log(report)
	}
}
