package work

import "github.com/ndkernel/ndkernel/nd"

// Nearly all the time that this package takes to build goes on these lines.
func init() {
	compileMasks()
	compileReal[int8, int8]()
	compileReal[int16, int16]()
	compileReal[int32, int32]()
	compileReal[int64, int64]()
	compileReal[uint8, uint8]()
	compileReal[uint16, uint16]()
	compileReal[uint32, uint32]()
	compileReal[uint64, uint64]()
	compileReal[nd.Float8E4M3, float32]()
	compileReal[nd.Float8E5M2, float32]()
	compileReal[nd.Float16, float32]()
	compileReal[nd.BFloat16, float32]()
	compileReal[float32, float32]()
	compileReal[float64, float64]()
	compileNumber[complex64]()
	compileNumber[complex128]()
}
