package codec

import (
	"encoding/binary"
	"math"
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// Importing package gob would add some 140 KB to every program, so an array gives it bytes in a form of its own:
//
//	version  a byte, 1
//	type     a string, such as "float32"
//	shape    the rank, then each length
//	elements in row-major order: little-endian numbers, strings, or for other types one JSON list
//
// Ranks and lengths are unsigned varints. A string is its length, then its bytes.
const gobVersion = 1

// GobHeader returns what comes before the elements.
func GobHeader(typeName string, shape []int) []byte {
	data := AppendString([]byte{gobVersion}, typeName)
	data = binary.AppendUvarint(data, uint64(len(shape)))
	for _, n := range shape {
		data = binary.AppendUvarint(data, uint64(n))
	}
	return data
}

// CutGobHeader checks that data holds elements of the named type, and returns their shape, number and bytes.
func CutGobHeader(data []byte, typeName string) (shape []int, size int, rest []byte, err error) {
	if len(data) == 0 || data[0] != gobVersion {
		return nil, 0, nil, BadGob()
	}
	stored, rest, ok := CutString(data[1:])
	if ok && stored != typeName {
		return nil, 0, nil, errs.New(errs.ErrValue, "cannot decode a gob of %.40q elements into an array of %s", stored, typeName)
	}
	rank, rest, ok := cutLength(rest)
	if !ok || rank > view.MaxRank {
		return nil, 0, nil, BadGob()
	}
	shape = make([]int, rank)
	for i := range shape {
		if shape[i], rest, ok = cutLength(rest); !ok {
			return nil, 0, nil, BadGob()
		}
	}
	size, err = view.SizeOf(shape)
	return shape, size, rest, err
}

// BadGob reports bytes that are not in the form above.
func BadGob() error { return errs.New(errs.ErrValue, "the gob of an array is damaged or cut short") }

// AppendString appends s with its length.
func AppendString(data []byte, s string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(s))), s...)
}

// CutString undoes AppendString. If data is cut short, it reports false and no rest.
func CutString(data []byte) (s string, rest []byte, ok bool) {
	n, rest, ok := cutLength(data)
	if !ok || n > len(rest) {
		return "", nil, false
	}
	return string(rest[:n]), rest[n:], true
}

func cutLength(data []byte) (n int, rest []byte, ok bool) {
	length, used := binary.Uvarint(data)
	if used <= 0 || length > math.MaxInt {
		return 0, nil, false
	}
	return int(length), data[used:], true
}

// SwapIfBigEndian converts numbers of the given width between the machine's byte order and little-endian.
func SwapIfBigEndian(data []byte, width int) {
	if cpu.IsBigEndian {
		for number := range slices.Chunk(data, width) {
			slices.Reverse(number)
		}
	}
}
