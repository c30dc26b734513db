package work

import "github.com/ndkernel/ndkernel/bench/internal/spec"

// These are the small floats, and the accumulations other than a sum.
var _ = addRows("operations", []Row{
	{"from float8 †", spec.E4M3.Of(1024, 1024).As("Cast").Through("to float32")},
	{"float8 to halves †", spec.E5M2.Of(1024, 1024).As("Cast").Through("to float16")},
	{"to float8 †", spec.F32.Of(1024, 1024).As("Cast").Through("to float8")},
	{"add bfloat rows", spec.BF16.Of(4000, 256).As("Accumulate").Through("Add").K(1000)},
	{"add bfloats", spec.BF16.Of(1e6).As("Accumulate").Through("Add").K(10000)},
	{"add floats", spec.F32.Of(1e6).As("Accumulate").Through("Add").K(10000)},
	{"subtract rows", spec.F32.Of(4000, 256).As("Accumulate").Through("Sub").K(1000)},
	{"mean of rows", spec.F32.Of(4000, 256).As("Accumulate").Through("Mean").K(1000)},
	{"mean of elements", spec.F32.Of(1e6).As("Accumulate").Through("Mean").K(10000)},
	{"mean of pixels", spec.U8.Of(1e5, 3).As("Accumulate").Through("Mean").K(5000)},
})
