package calc_test

import (
	"hash/crc32"
	"testing"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/internal/formula/sizes"
	"github.com/ndkernel/ndkernel/nd"
	"github.com/ndkernel/ndkernel/props/proptest"
	"github.com/ndkernel/ndkernel/props/ref"
)

// The checksums in this file are those of the released version, for float32 and for float64. Programs depend
// on these bits, and every platform gives the same. A change that fails here needs a reason, not new numbers.

// scattered returns numbers from -reach to reach, a power of 2, that use every bit of T. Only the conversions round.
func scattered[T float32 | float64](reach T, shape ...int) calc.Value[T] {
	data, state := make([]T, ref.Size(shape)), uint64(1)
	for i := range data {
		state = state*6364136223846793005 + 1442695040888963407
		data[i] = T(float64(int64(state)>>11)) * 0x1p-52 * reach
	}
	return calc.Of(nd.Must(nd.FromSlice(data, shape...)))
}

func checksum[T float32 | float64](values ...calc.Value[T]) (sum uint32) {
	for _, v := range values {
		data, _ := nd.Must(v.Eval()).Data()
		sum = crc32.Update(sum, crc32.IEEETable, proptest.BytesOf(data))
	}
	return sum
}

func checksumOfSums[T float32 | float64](shape, axes []int) uint32 {
	x, last := scattered[T](4, shape...), axes[len(axes)-1]
	centred := x.Sub(x.Mean(axes...).Keep())
	layerNorm := centred.Div(centred.Mul(centred).Mean(axes...).Keep().AddScalar(1e-5).Sqrt())
	return checksum(x.Sum(axes...), x.Mean(axes...), x.Softmax(last), x.LogSoftmax(last), layerNorm)
}

// The shapes lie on both sides of each threshold in sizes.Sums.
func TestSumsKeepTheirBits(t *testing.T) {
	for _, c := range []struct {
		shape, axes []int
		want        [2]uint32
	}{
		// Small values
		{[]int{7}, []int{0}, [2]uint32{0xa245087, 0xb78644c8}},
		{[]int{256}, []int{0}, [2]uint32{0x38efdd33, 0x12f958de}},
		{[]int{257}, []int{0}, [2]uint32{0x6e3b9af1, 0xd1198a6f}},
		{[]int{16, 16}, []int{0}, [2]uint32{0xbaf2a00e, 0xf965452c}},
		{[]int{16, 16}, []int{1}, [2]uint32{0x2deeadeb, 0xc2f49c4}},
		{[]int{60, 4}, []int{1}, [2]uint32{0x33b5403f, 0xede1a555}},
		{[]int{50, 5}, []int{1}, [2]uint32{0x9aa3c029, 0x7af6a06}},
		{[]int{4, 60}, []int{0}, [2]uint32{0x5ed91097, 0x984f4d36}},
		{[]int{85, 3}, []int{0}, [2]uint32{0x438bcd4d, 0x98a3c429}},
		{[]int{4, 8, 8}, []int{0, 2}, [2]uint32{0xb9d2996b, 0x3c1aad53}},
		{[]int{2, 7, 17}, []int{0, 2}, [2]uint32{0x8f011a1e, 0xd1b2d06a}},
		{[]int{3, 5, 17}, []int{1}, [2]uint32{0x5542b45a, 0xbf46707a}},
		{[]int{12, 1, 20}, []int{0, 1, 2}, [2]uint32{0x47ee1027, 0x3fce4eeb}},
		// Block
		{[]int{1025}, []int{0}, [2]uint32{0x9a8581dd, 0x4033d936}},
		{[]int{3, 2048}, []int{1}, [2]uint32{0xd1ed2b76, 0xc26ab208}},
		{[]int{3, 2049}, []int{1}, [2]uint32{0x7fb18ffe, 0xab704ad2}},
		{[]int{100, 100}, []int{1}, [2]uint32{0x6d76205d, 0x9c29cb46}},
		{[]int{5000}, []int{0}, [2]uint32{0xb8df74a9, 0xfa8e617b}},
		{[]int{3, 40, 25}, []int{1}, [2]uint32{0x91d3fa41, 0x6911862d}},
		{[]int{3, 40, 26}, []int{1}, [2]uint32{0x39ba6df9, 0xf53d82ce}},
		// Columns and ColumnBlock
		{[]int{40, 512}, []int{0}, [2]uint32{0x314829d2, 0xae3d1765}},
		{[]int{40, 513}, []int{0}, [2]uint32{0xa0d9f0e5, 0x49608dcd}},
		{[]int{8, 3000}, []int{0}, [2]uint32{0x36ae4de0, 0xfb86e3af}},
		{[]int{1000, 20}, []int{0}, [2]uint32{0x657435c7, 0xc7420c0f}},
		{[]int{130, 600}, []int{0}, [2]uint32{0x53ab7cd7, 0xbf2bd7c9}},
		// Tile and Shared
		{[]int{32767}, []int{0}, [2]uint32{0x1f989ba2, 0x5e6d1bbf}},
		{[]int{32768}, []int{0}, [2]uint32{0x693cbf16, 0x3b50dcd0}},
		{[]int{32769}, []int{0}, [2]uint32{0x993d9522, 0xb6d0165e}},
		{[]int{2, 40000}, []int{1}, [2]uint32{0xb25d5fcb, 0xc2ba6ea9}},
		{[]int{35000, 2}, []int{0}, [2]uint32{0x1c6fc91, 0x9e0cef87}},
		// Rows
		{[]int{4097, 5}, []int{1}, [2]uint32{0xfd2fd69b, 0x816874fc}},
		{[]int{30000, 3}, []int{1}, [2]uint32{0x32f8bacc, 0xb1c58396}},
		{[]int{20000, 7}, []int{1}, [2]uint32{0x648c08f5, 0x36742bf3}},
		// Rows in pieces
		{[]int{20, 10, 256}, []int{0, 2}, [2]uint32{0x8673c8db, 0x83f1e20f}},
		{[]int{20, 10, 257}, []int{0, 2}, [2]uint32{0xc2239b24, 0x9b4c46d6}},
		{[]int{4, 30, 3, 30, 3}, []int{2, 4}, [2]uint32{0x70717c85, 0x4c58e5b3}},
		{[]int{30, 100, 10}, []int{1}, [2]uint32{0xaf245800, 0x27dc347a}},
		// Cache and MostGroups
		{[]int{2, 262144}, []int{1}, [2]uint32{0x6633579a, 0x5e96b33a}},
		{[]int{2, 262145}, []int{1}, [2]uint32{0x6a5c66bc, 0x2644d63c}},
		{[]int{512, 1024}, []int{0}, [2]uint32{0x7dfe46cf, 0x96c0c824}},
		{[]int{513, 1024}, []int{0}, [2]uint32{0xfa599ba4, 0x74f53819}},
		{[]int{600000}, []int{0}, [2]uint32{0x781e2d, 0xd8b6c1b7}},
		{[]int{17, 33000}, []int{1}, [2]uint32{0x98704ddb, 0x4fe4de31}},
	} {
		if testing.Short() && ref.Size(c.shape) > 100_000 {
			continue
		}
		if got := [2]uint32{checksumOfSums[float32](c.shape, c.axes), checksumOfSums[float64](c.shape, c.axes)}; got != c.want {
			t.Errorf("shape %v along %v: %#v, want %#v", c.shape, c.axes, got, c.want)
		}
	}
}

func TestSmallPassesAddInTheSameOrder(t *testing.T) {
	most := sizes.Tuning.Small
	defer func() { sizes.Tuning.Small = most }()
	lengths := []int{1, 2, 3, 5, 16, 33, 100, 257, most / 2, most/2 + 1, most}
	for _, a := range lengths {
		for _, b := range lengths {
			if a*b > most {
				continue
			}
			shape := []int{a, b, most / a / b}
			for _, axes := range [][]int{{0}, {1}, {2}, {0, 1}, {0, 2}, {1, 2}, {0, 1, 2}} {
				sizes.Tuning.Small = 0
				want := checksumOfSums[float32](shape, axes)
				sizes.Tuning.Small = most
				if got := checksumOfSums[float32](shape, axes); got != want {
					t.Errorf("shape %v along %v: %#x in a small pass, %#x in tiles", shape, axes, got, want)
				}
			}
		}
	}
}

func checksumOfFunctions[T float32 | float64](reach T, n int) uint32 {
	x := scattered(reach, n)
	return checksum(x.Exp(), x.Abs().Log(), x.Tanh(), x.Sigmoid())
}

func TestFunctionsKeepTheirBits(t *testing.T) {
	for _, c := range []struct {
		reach float32
		n     int
		want  [2]uint32
	}{
		{4, 7, [2]uint32{0x873d282e, 0xed936604}},
		{4, 256, [2]uint32{0x1e42dc80, 0x19b54e24}},
		{0x1p-10, 5000, [2]uint32{0xe27459f0, 0xee6f375d}},
		{2, 20000, [2]uint32{0xe38e4701, 0x3f93a191}},
		{128, 20000, [2]uint32{0xbaf89170, 0x383c73cf}},
		{1024, 20000, [2]uint32{0x934243aa, 0xb370235b}},
	} {
		if got := [2]uint32{checksumOfFunctions(c.reach, c.n), checksumOfFunctions(float64(c.reach), c.n)}; got != c.want {
			t.Errorf("%d numbers up to %v: %#v, want %#v", c.n, c.reach, got, c.want)
		}
	}
}
