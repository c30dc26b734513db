package work

import (
	"fmt"

	"github.com/ndkernel/ndkernel/bench/internal/spec"
)

// specialistRows are the home ground of libraries that do one kind of work. Each gets its inputs
// in its own form, made beforehand, and an output buffer where it takes one.
var specialistRows = []Row{
	specialist("swap channels", spec.U8.Of(1080, 1920, 3).At("..., ::-1"), OpenCV, "cv2.cvtColor(buffer, cv2.COLOR_BGR2RGB, out)"),
	specialist("without alpha", spec.U8.Of(1080, 1920, 4).At("..., :3"), OpenCV, "cv2.cvtColor(buffer, cv2.COLOR_RGBA2RGB, out)"),
	specialist("split channels", spec.U8.Of(1080, 1920, 3).T(2, 0, 1), OpenCV, "planes = list(out)\n# ---\ncv2.split(buffer, planes)"),
	specialist("merge channels", spec.U8.Of(3, 1080, 1920).T(1, 2, 0), OpenCV, "planes = list(buffer)\n# ---\ncv2.merge(planes, out)"),
	specialist("flip left to right", spec.U8.Of(1080, 1920, 3).At(":, ::-1"), OpenCV, "cv2.flip(buffer, 1, out)"),
	specialist("turn a photo", spec.U8.Of(1080, 1920, 3).T(1, 0, 2).At(":, ::-1"), OpenCV, "cv2.rotate(buffer, cv2.ROTATE_90_CLOCKWISE, out)"),
	specialist("transpose bytes", spec.U8.Of(1080, 1920).T(1, 0), OpenCV, "cv2.transpose(buffer, out)"),
	specialist("transpose floats", spec.F32.Of(1000, 1500).T(1, 0), OpenCV, "cv2.transpose(buffer, out)",
		ONNX, onnx("Transpose", "buffer", "perm=[1, 0]")),
	specialist("byte table", spec.U8.Of(256).Index(spec.Gather, 0, 1080*1920).By(spec.U8), OpenCV,
		"image, to = i.reshape(1080, 1920), out.reshape(1080, 1920)\n# ---\ncv2.LUT(image, a, to)"),

	specialist("filter half", spec.F32.Of(1<<20).Where(0.5), Polars, polarsFilter, Arrow, arrowFilter, ONNX, onnx("Compress", "a, m", "axis=0")),
	specialist("filter few", spec.I64.Of(1<<20).Where(0.01), Polars, polarsFilter, Arrow, arrowFilter),
	specialist("filter runs", spec.F64.Of(1<<20).Where(0.9).Runs(1000), Polars, polarsFilter, Arrow, arrowFilter),
	specialist("take", spec.I64.Of(1<<16).Index(spec.Gather, 0, 1<<20).By(spec.I32),
		Polars, "s, at = pl.Series(a), pl.Series(i).cast(pl.UInt32)\n# ---\nr = s.gather(at)",
		Arrow, "s, at = pa.array(a), pa.array(i)\n# ---\nr = pc.take(s, at, boundscheck=False)"),

	specialist("gather far", spec.F32.Of(1<<22).Index(spec.Gather, 0, 1<<20), Numba, numba("out[p] = a[np.uint64(i[p])]")),
	specialist("gather short rows", spec.F32.Of(1e5, 3).Index(spec.Gather, 0, 1e5),
		Numba, numba("for q in range(3): out[p, q] = a[np.uint64(i[p]), q]"), ONNX, onnx("Gather", "a, i", "axis=0")),
	specialist("pick in rows", spec.F32.Of(1024, 1024).Index(spec.Pick, 1, 1024),
		Numba, numba("for q in range(i.shape[1]): out[p, q] = a[p, np.uint64(i[p, q])]"), ONNX, onnx("GatherElements", "a, i", "axis=1")),

	specialist("gather long rows", spec.F32.Of(30522, 384).Index(spec.Gather, 0, 512), ONNX, onnx("Gather", "a, i", "axis=0")),
	specialist("gather by pairs", spec.F32.Of(512, 512).Index(spec.Pairs, 0, 100_000), ONNX, onnx("GatherND", "a, np.stack((i, j), 1)", "")),
	specialist("slice with steps", spec.F32.Of(3, 640, 640).At(":, ::2, ::2"), ONNX,
		onnx("Slice", "buffer, *np.array([[0, 0], [640, 640], [1, 2], [2, 2]])", "")),
	specialist("swap axes", spec.F32.Of(8, 197, 12, 64).T(0, 2, 1, 3), ONNX, onnx("Transpose", "buffer", "perm=[0, 2, 1, 3]")),
}

const (
	polarsFilter = "s, keep = pl.Series(a), pl.Series(m)\n# ---\nr = s.filter(keep)"
	arrowFilter  = "s, keep = pa.array(a), pa.array(m)\n# ---\nr = pc.filter(s, keep)"
)

// onnx spells a model of one operator, on one thread and on two.
func onnx(operator, inputs, attributes string) string {
	return fmt.Sprintf("run = onnx_call('%s', [%s], [out], threads, %s)\n# ---\nrun()", operator, inputs, attributes)
}

// numba spells a compiled loop over the first axis of the index, with no check of its positions.
func numba(body string) string {
	return "@numba.njit(parallel=threads > 1)\ndef run(a, i, out):\n    for p in numba.prange(len(i)):\n        " + body + "\n# ---\nrun(a, i, out)"
}

// specialist returns a row of an indexing family, and notes pairs of a library and its spelling.
// They may use the name buffer, for the array before its transposition and cut.
func specialist(name string, s spec.Spec, pairs ...string) Row {
	code := map[string][]string{}
	for i := 0; i < len(pairs); i += 2 {
		code[pairs[i]] = []string{pairs[i+1]}
	}
	s.Specialists = code
	return Row{name, s, nil}
}
