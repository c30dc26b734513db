package work

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/ndkernel/ndkernel/bench/internal/jobs"
	"github.com/ndkernel/ndkernel/nd"
)

func letterboxJob(k *call) {
	k.job("u8 (360,640,3) BGR onto a grey 640² of f32 RGB planes")
	const side, border = 640, 140 * 640
	photo, x := table(k, "x", anyByte, 360, side, 3)
	ours(k, func() (nd.Array[float32], error) { return jobs.Letterbox(photo) })
	loop(k, func(out []float32) {
		for c := range 3 {
			plane := out[c*side*side:][:side*side]
			for i := range border {
				plane[i], plane[len(plane)-border+i] = 114.0/255, 114.0/255
			}
			inside := plane[border : len(plane)-border]
			for i := range inside {
				inside[i] = float32(x[3*i+2-c]) * (1.0 / 255)
			}
		}
	})
}

func detectJob(k *call) {
	k.job("f32 (84,8400): the corners, score and class of the boxes that score over 0.25")
	const anchors = 8400
	output, x := table(k, "x", func(r *rand.Rand, i int) float32 {
		switch {
		case i < 4*anchors:
			return 640 * r.Float32()
		case r.IntN(4000) == 0:
			return r.Float32()
		}
		return 0.01 * r.Float32()
	}, 84, anchors)
	ours3(k, func() (nd.Array[float32], nd.Array[float32], nd.Array[int], error) { return jobs.Detect(output, 0.25) })
	good := make([]bool, anchors)
	loop3(k, func(corners, scores []float32, classes []int) {
		clear(good)
		for row := range slices.Chunk(x[4*anchors:], anchors) {
			for i, v := range row {
				if v > 0.25 {
					good[i] = true
				}
			}
		}
		n := 0
		for i, keep := range good {
			if !keep {
				continue
			}
			cx, cy, w, h := x[i], x[anchors+i], x[2*anchors+i]/2, x[3*anchors+i]/2
			copy(corners[4*n:], []float32{cx - w, cy - h, cx + w, cy + h})
			scores[n] = 0
			for c := range 80 {
				if v := x[(4+c)*anchors+i]; v > scores[n] {
					scores[n], classes[n] = v, c
				}
			}
			n++
		}
	})
}

func cropMasksJob(k *call) {
	k.job("f32 (32,160,160): zero each mask outside its box")
	const side = 160
	masks, x := table(k, "x", normal, 32, side, side)
	boxes, b := table(k, "b", func(r *rand.Rand, i int) float32 { return float32(i%4/2*side/2 + r.IntN(side/2)) }, 32, 4)
	ours(k, func() (nd.Array[float32], error) { return jobs.CropMasks(masks, boxes) })
	loop(k, func(out []float32) {
		clear(out)
		for i := range 32 {
			left, top, right, bottom := int(b[4*i]), int(b[4*i+1]), int(b[4*i+2]), int(b[4*i+3])
			for row := (i*side + top) * side; row < (i*side+bottom)*side; row += side {
				copy(out[row+left:row+right], x[row+left:])
			}
		}
	})
}

func voxelsJob(k *call) {
	k.job("f32 (100000,3): the mean of the points in each occupied voxel")
	const size = 0.25
	var centre [3]float32
	points, x := table(k, "x", func(r *rand.Rand, i int) float32 { // objects of 500 points each
		if i%1500 < 3 {
			centre[i%3] = 10 + 200*r.Float32()
		}
		return centre[i%3] + float32(0.3*r.NormFloat64())
	}, 100_000, 3)
	ours(k, func() (nd.Array[float32], error) { return jobs.Voxels(points, size) })
	slots, sums := map[int32]int32{}, [][4]float32{}
	loop(k, func(out []float32) {
		clear(slots)
		sums = sums[:0]
		for p := range slices.Chunk(x, 3) {
			key := int32(p[0]/size)<<20 | int32(p[1]/size)<<10 | int32(p[2]/size)
			slot, ok := slots[key]
			if !ok {
				slot, sums = int32(len(sums)), append(sums, [4]float32{})
				slots[key] = slot
			}
			s := &sums[slot]
			s[0], s[1], s[2], s[3] = s[0]+p[0], s[1]+p[1], s[2]+p[2], s[3]+1
		}
		for i, key := range slices.Sorted(maps.Keys(slots)) {
			s := sums[slots[key]]
			out[3*i], out[3*i+1], out[3*i+2] = s[0]/s[3], s[1]/s[3], s[2]/s[3]
		}
	})
}
