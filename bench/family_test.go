package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/work"
)

// bySize runs f with the number of elements of a small and a large array.
func bySize(b *testing.B, f func(b *testing.B, n int)) {
	b.Helper()
	b.Run("small", func(b *testing.B) { f(b, 1<<8) })
	b.Run("large", func(b *testing.B) { f(b, 1<<20) })
}

// timeRow checks a job, and then times the library and the loop.
func timeRow(b *testing.B, row work.Row, mode work.Mode) {
	b.Helper()
	job := work.New(row)
	defer job.Close()
	if _, err := job.Check(mode); err != nil {
		b.Fatal(err)
	}
	for k, f := range []func(){job.Ours[mode], job.Loop[mode]} {
		if f == nil {
			continue
		}
		b.Run([]string{"nd", "loop"}[k], func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(job.Elements() * job.Type.Width()))
			for b.Loop() {
				f()
			}
		})
	}
}

// byVerb times GetInto, Get, Set and Fill of one selection.
func byVerb(b *testing.B, s spec.Spec) {
	b.Helper()
	for _, v := range []struct {
		name string
		spec.Spec
		mode work.Mode
	}{{"GetInto", s, work.Reuse}, {"Get", s, work.Alloc}, {"Set", s.Do(spec.Set), work.Reuse}, {"Fill", s.FillWith(1), work.Reuse}} {
		b.Run(v.name, func(b *testing.B) {
			timeRow(b, work.Row{Spec: v.Spec}, v.mode)
		})
	}
}

// unmergeable returns an array of about n elements with a gap after each row on
// every axis, so that the planner cannot lower its rank, and its extent.
func unmergeable(t spec.Type, rank, n int) (spec.Spec, int) {
	extent := int(math.Round(math.Pow(float64(n), 1/float64(rank))))
	return t.Of(slices.Repeat([]int{extent + 1}, rank)...).At(strings.Repeat("1:, ", rank)), extent
}

// BenchmarkFamily is named Family/family/type/rank/size/verb.
func BenchmarkFamily(b *testing.B) {
	for _, family := range []spec.Family{spec.Slice, spec.Gather, spec.Pick, spec.Mask} {
		b.Run(string(family), func(b *testing.B) {
			for _, t := range spec.Types {
				b.Run(string(t), func(b *testing.B) { byRank(b, family, t) })
			}
		})
	}
}

func byRank(b *testing.B, family spec.Family, t spec.Type) {
	b.Helper()
	for rank := 1; rank <= 6; rank++ {
		b.Run(fmt.Sprint("rank", rank), func(b *testing.B) {
			bySize(b, func(b *testing.B, n int) {
				switch s, extent := unmergeable(t, rank, n); family {
				case spec.Gather:
					byVerb(b, s.Index(family, 0, extent))
				case spec.Pick:
					byVerb(b, s.Index(family, rank-1, extent))
				case spec.Mask:
					byVerb(b, s.Where(0.5))
				default:
					byVerb(b, s)
				}
			})
		})
	}
}

// BenchmarkSelector is named Selector/selector/type/size/verb. BenchmarkFamily
// has Gather and Pick.
func BenchmarkSelector(b *testing.B) {
	for k, name := range []string{"PickBroadcast", "Coords", "On", "Flat", "Outer"} {
		b.Run(name, func(b *testing.B) {
			for _, t := range spec.Types {
				b.Run(string(t), func(b *testing.B) {
					bySize(b, func(b *testing.B, n int) { byVerb(b, selectorSpecs(t, n)[k]) })
				})
			}
		})
	}
}

func selectorSpecs(t spec.Type, n int) []spec.Spec {
	side := int(math.Sqrt(float64(n)))
	square := t.Of(side, side)
	return []spec.Spec{
		square.Index(spec.Pick, 1, side).Through(spec.ViaBroadcast),
		square.Index(spec.Pairs, 0, n).Through(spec.ViaCoords),
		square.Index(spec.Gather, 1, side).Through(spec.ViaOn),
		t.Of(n).Index(spec.Gather, 0, n).Through(spec.ViaFlat),
		square.Index(spec.Outer, 0, side),
	}
}
