package tiled

import (
	"slices"
	"unsafe"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/loops"
	"github.com/ndkernel/ndkernel/internal/op/engine"
)

// Each sets dst by running step on the sources, which broadcast to its shape.
func Each(step *loops.Step, dst *view.View, sources ...Source) {
	n := dst.Size()
	if n == 0 {
		return
	}
	job := runJob{step: *step, line: Line{N: n}}
	job.line.At[0], job.line.Stride[0] = dst.Data, int(dst.Width)
	bytes, dense := int(dst.Width), true
	for i := range sources {
		src := &sources[i]
		job.line.At[i+1], job.line.Stride[i+1] = src.Data, int(src.Width)
		bytes += int(src.Width)
		dense = dense && src.Size() == n && src.Dense()
	}
	if !dense {
		eachTiled(step, dst, sources, 2*cost(n, bytes))
	} else if units := ceilDiv(n, runUnit); !sharedRun.split(&job, (*runJob).do, units, cost(n, bytes)) {
		job.do(0, units)
	}
}

// runUnit is the elements that threads share by: whole cache lines of any result.
const runUnit = 64

// runJob is a step over operands that are all contiguous.
type runJob struct {
	step loops.Step
	line Line
}

var sharedRun shared[runJob]

func (j *runJob) do(lo, hi int) {
	const most = runBytes / 8
	l := &j.line
	for i, end := lo*runUnit, min(hi*runUnit, l.N); i < end; i += most {
		j.step.Run(l.Element(0, i), l.Element(1, i), l.Element(2, i), l.Element(3, i), min(most, end-i))
	}
}

// tileJob is a step over operands of any layout.
type tileJob struct {
	step loops.Step
	tiling
	staged [maxOperands]engine.Element // nil for an operand that is read in place
}

var sharedTiles shared[tileJob]

const (
	// longLine is the bytes of result that repay a call per line. Shorter lines are packed together first.
	longLine = 192
	// maxStage is the largest tile. It may outgrow the first-level cache, but setting up a copy takes time too.
	maxStage = runBytes / maxOperands / 2
)

func eachTiled(step *loops.Step, dst *view.View, sources []Source, cost int) {
	job := tileJob{step: *step}
	operands := [maxOperands]*view.View{dst}
	for i := range sources {
		operands[i+1] = &sources[i].View
	}
	job.set(operands[:1+len(sources)]...)
	const enough = 8 // tiles to share
	stageBytes := min(max(dst.Size()/enough, tileBytes), maxStage)
	size, axis, across := max(runBytes/8, stageBytes), 0, 1
	for i := range sources {
		src := &sources[i]
		v, inner, width := &job.v[i+1], job.inner(i+1), int(src.Width)
		if inner.Stride == width && (inner.N*int(dst.Width) >= longLine || v.Dense()) {
			continue
		}
		job.staged[i+1], size = src.Element, min(size, stageBytes/width)
		// A transposed source is read by whole cache lines, or whole pixels.
		if fast := fastest(v.Dims()); inner.Stride != 0 && fast != v.Rank()-1 {
			axis, across = fast, min(v.Dims()[fast].N, max(64/width, 16))
		}
	}
	job.cut(size, axis, across)
	if !sharedTiles.split(&job, (*tileJob).do, job.tiles, cost) {
		job.do(0, job.tiles)
	}
}

// fastest returns the axis with the shortest stride other than 0.
func fastest(dims []view.Dim) int {
	best := len(dims) - 1
	for i, d := range dims {
		if d.Stride != 0 && abs(d.Stride) < abs(dims[best].Stride) {
			best = i
		}
	}
	return best
}

func (j *tileJob) do(lo, hi int) {
	s := newScratch()
	defer s.release()
	var (
		tile grid
		held [maxOperands]view.View // what each buffer holds; a broadcast source repeats its tiles
	)
	for t := lo; t < hi; t++ {
		j.tile(&tile, t)
		for i, e := range j.staged {
			switch v, buf := &tile.v[i], unsafe.Pointer(&s.rows[i*maxStage/8]); {
			case e == nil:
			case v.Data == held[i].Data && slices.Equal(v.Dims(), held[i].Dims()):
				restage(v, buf)
			default:
				held[i] = *v
				s.stage(e, v, buf)
			}
		}
		tile.lines(func(l Line) { j.step.Run(l.At[0], l.At[1], l.At[2], l.At[3], l.N) })
	}
}

// rampJob fills a vector with evenly spaced numbers.
type rampJob struct {
	fill        loops.Ramp
	dst         view.View
	start, step int
}

var sharedRamp shared[rampJob]

// Ramp sets the vector dst to start, start+step and so on.
func Ramp(fill loops.Ramp, dst *view.View, start, step int) {
	job, n := rampJob{fill, *dst, start, step}, dst.Size()
	if n > 0 && !sharedRamp.split(&job, (*rampJob).do, n, n/3) {
		job.do(0, n)
	}
}

func (j *rampJob) do(lo, hi int) {
	j.fill(unsafe.Add(j.dst.Data, lo*int(j.dst.Width)), j.dst.Type, hi-lo, j.start+lo*j.step, j.step)
}
