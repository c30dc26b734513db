package position

import (
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/ndkernel/ndkernel/internal/array/dtype"
)

// Ways is the number of tables that Count takes turns with, so that equal entries in a row need not wait for each other.
const Ways = 4

// Count adds 1 to the count of each entry's position, in any one of the tables, and reports whether every
// entry was in range. There must be one table of r.Size counts, or Ways of them end to end.
func Count(r Run, tables []int) bool {
	return [...]func(Run, []int) bool{
		dtype.Int8: count[int8], dtype.Int16: count[int16], dtype.Int32: count[int32], dtype.Int64: count[int64],
		dtype.Uint8: count[uint8], dtype.Uint16: count[uint16], dtype.Uint32: count[uint32], dtype.Uint64: count[uint64],
	}[r.Type](r, tables)
}

func count[I constraints.Integer](r Run, tables []int) bool {
	at := func(table *int, j uint64) *int {
		return (*int)(unsafe.Add(unsafe.Pointer(table), uintptr(j)*unsafe.Sizeof(0)))
	}
	done, size, apart := 0, uint64(r.Size), (len(tables)-r.Size)/(Ways-1)
	t0, t1, t2, t3 := &tables[0], &tables[apart], &tables[2*apart], &tables[3*apart]
	if width := int(unsafe.Sizeof(I(0))); r.Stride == width {
		for data, last := r.Data, r.N-Ways; done <= last; done += Ways { // as far as no entry is negative
			x := (*[Ways]I)(unsafe.Add(data, done*width))
			j0, j1, j2, j3 := uint64(x[0]), uint64(x[1]), uint64(x[2]), uint64(x[3])
			if j0 >= size || j1 >= size || j2 >= size || j3 >= size {
				break
			}
			*at(t0, j0)++
			*at(t1, j1)++
			*at(t2, j2)++
			*at(t3, j3)++
		}
	}
	for a := placerFor[I](r.Size); done < r.N; done++ {
		j, sign := a.place(int64(*(*I)(unsafe.Add(r.Data, done*r.Stride))))
		if sign < 0 {
			return false
		}
		*at(t0, uint64(j))++
	}
	return true
}
