// Package props holds the correctness suite for indexing. It has only tests.
//
// Nearly every test builds a trial: an array, an index and a verb, with a
// memory layout for each operand. Package proptest runs it on every CPU tier,
// with and without threads, and all the memory it could touch must then equal what the
// naive indexer in package ref predicts. Operands border on no-access pages,
// and the gaps between strided elements hold sentinels. Package ref is in turn
// checked against answers recorded from NumPy and PyTorch by testdata/record.py.
//
// The suite is seeded, so a failure repeats. These commands go further:
//
//	go test ./props -seed 7 -effort 10   # other trials, and ten times as many
//	go test ./props -run Scale -scale    # past 2^32 elements; needs 10 GiB
//	go test ./props -run '^$' -fuzz FuzzIndex -fuzzminimizetime 10x   # likewise FuzzParse
package props
