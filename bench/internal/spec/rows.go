package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Row is a named Spec.
type Row struct {
	Name string
	Spec
}

// MemoryBound reports whether memory limits the row for every contestant,
// which lowers its floors. A dagger after the name says so.
func (r Row) MemoryBound() bool { return strings.HasSuffix(r.Name, "†") }

// ViewCut is the index of every View, which is timed as literal code.
const ViewCut = "1:5, ::2, 3"

// ThreeRows is the index of every ViaInts, which is timed as literal code.
var ThreeRows = []int{1, 2, 4}

// Rows returns the rows of a set (main, other or all) whose names match pattern.
func Rows(set, pattern string) ([]Row, error) {
	rows, ok := map[string][]Row{"main": mainRows, "other": otherRows, "all": slices.Concat(mainRows, otherRows)}[set]
	if !ok {
		return nil, fmt.Errorf("no set is called %q: use main, other or all", set)
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !re.MatchString(r.Name) })
	if len(rows) == 0 {
		return nil, fmt.Errorf("no row of set %s matches %q", set, pattern)
	}
	return rows, nil
}

var mainRows = []Row{
	{"view", F32.Of(8, 8, 8).At(ViewCut).As(View)},
	{"view by string", F32.Of(8, 8, 8).At(ViewCut).As(View).Through(ViaString)},
	{"three rows", F32.Of(5, 2).Index(Gather, 0, 3).Through(ViaInts)},
	{"crop †", F32.Of(3, 1080, 1920).At(":, 200:840, 600:1240")},
	{"every second †", F32.Of(1 << 20).At("::2")},
	{"BGR to RGB", U8.Of(1080, 1920, 3).At("..., ::-1")},
	{"HWC to CHW", U8.Of(1080, 1920, 3).T(2, 0, 1)},
	{"detector transpose", F32.Of(84, 8400).T(1, 0)},
	{"square transpose", F32.Of(2048, 2048).T(1, 0)},
	{"rank-6 stride", I64.Of(12, 12, 12, 12, 12, 12).At("::2, 1:, ::2, 1:, ::2, 1:4")},
	{"embedding †", F32.Of(50257, 768).Index(Gather, 0, 2048)},
	{"short rows", F32.Of(1e6, 16).Index(Gather, 0, 65536)},
	{"point cloud", F32.Of(1e5, 3).Index(Gather, 0, 1e5).By(I32)},
	{"columns", F64.Of(20000, 64).Index(Gather, 1, 12)},
	{"lookup table", I64.Of(4096).Index(Gather, 0, 65536)},
	{"shuffle †", F32.Of(1<<22).Index(Gather, 0, 1<<20)},
	{"label logit", F32.Of(4096, 1000).Index(Pick, 1, 1)},
	{"reorder in rows", F32.Of(1024, 1024).Index(Pick, 1, 1024)},
	{"pixel pairs", U8.Of(512, 512).Index(Pairs, 0, 200000)},
	{"submatrix", F64.Of(1000, 1000).Index(Outer, 0, 300)},
	{"mask small", F32.Of(1024).Where(0.5)},
	{"mask half", F32.Of(1 << 20).Where(0.5)},
	{"mask sparse", I64.Of(1 << 20).Where(0.01)},
	{"mask bools", Bool.Of(1 << 22).Where(0.9)},
	{"mask rows", F32.Of(200000, 4).WhereOn(0, 1, 0.3)},
	{"masked fill", F32.Of(1024, 1024).Where(0.5).FillWith(0)},
	{"masked set", F32.Of(1 << 20).Where(0.5).Do(Set)},
	{"scatter rows", F32.Of(1e5, 8).Index(Gather, 0, 50000).Do(Set)},
	{"segment sum", F32.Of(10000, 32).Index(Gather, 0, 1e5).Do(Add)},
	{"nonzero", Bool.Of(1024, 1024).Where(0.5).As(NonZero)},
	{"top 50", F32.Of(8, 50257).Index(TopK, 1, 50)},
	{"image to tensor", U8.Of(640, 640, 3).T(2, 0, 1).As(Cast)},
}

// otherRows are of the same kinds as mainRows, to show whether the speed is general.
var otherRows = []Row{
	{"byte crop †", U8.Of(1201, 1603, 3).At("101:1100, 203:1402")},
	{"paste †", F64.Of(901, 1003).At("50:851, 101:900").Do(Set)},
	{"every third †", F64.Of(700001).At("1::3")},
	{"left channel", I16.Of(480001, 2).At(":, 0")},
	{"drop alpha", U8.Of(719, 1279, 4).At("..., :3")},
	{"mirror", U8.Of(719, 1279, 3).At(":, ::-1")},
	{"halve image", U16.Of(1081, 1921).At("::2, ::2")},
	{"set alpha", U8.Of(719, 1279, 4).At("..., 3").FillWith(255)},
	{"CHW to HWC", F32.Of(3, 481, 641).T(1, 2, 0)},
	{"split stereo", I16.Of(480001, 2).T(1, 0)},
	{"byte transpose", U8.Of(1501, 2003).T(1, 0)},
	{"double transpose", F64.Of(777, 1001).T(1, 0)},
	{"swap heads †", F16.Of(4, 197, 12, 64).T(0, 2, 1, 3)},
	{"rank-5 stride", I32.Of(14, 15, 16, 17, 9).At("1:, ::2, 2:, ::3, ::2")},
	{"half embedding †", F16.Of(32003, 1024).Index(Gather, 0, 1500).By(I32)},
	{"odd rows", F64.Of(300007, 7).Index(Gather, 0, 50001)},
	{"palette", U8.Of(256, 3).Index(Gather, 0, 500001).By(U8)},
	{"middle axis", F32.Of(33, 1001, 5).Index(Gather, 1, 701)},
	{"short columns", I16.Of(30011, 51).Index(Gather, 1, 17)},
	{"set columns", F32.Of(10007, 45).Index(Gather, 1, 9).Do(Set)},
	{"pick down columns", F64.Of(301, 1003).Index(Pick, 0, 200)},
	{"put in rows", I32.Of(701, 999).Index(Pick, 1, 333).Do(Set)},
	{"color pairs", U8.Of(481, 641, 3).Index(Pairs, 0, 100003).By(I32)},
	{"set submatrix", F32.Of(1201, 1201).Index(Outer, 0, 401).Do(Set)},
	{"mask runs", F64.Of(500009).Where(0.5).Runs(100)},
	{"mask shorts", I16.Of(1001, 1003).Where(0.25)},
	{"mask pixels", U8.Of(719, 1279, 3).WhereOn(0, 2, 0.4).Runs(7)},
	{"mask columns", F32.Of(5003, 101).WhereOn(1, 1, 0.5)},
	{"masked byte fill", U8.Of(1081, 1921).Where(0.1).FillWith(7)},
	{"masked row set", F64.Of(100003, 3).WhereOn(0, 1, 0.6).Do(Set)},
	{"histogram", I64.Of(1009).Index(Gather, 0, 300007).Do(Add)},
	{"add triples", F64.Of(20011, 3).Index(Gather, 0, 100003).By(I32).Do(Add)},
	{"sparse nonzero", Bool.Of(1501, 999).Where(0.02).As(NonZero)},
	{"top 5", F64.Of(257, 1001).Index(TopK, 1, 5)},
	{"audio to float", I16.Of(240007, 2).T(1, 0).As(Cast)},
}
