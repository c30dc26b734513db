// Package bench holds the Go benchmarks. Each runs the library ("nd") and then
// the plain loop a user would write ("loop") on the same inputs:
//
//	go test ./bench -run '^$' -bench 'Family/gather/float32/rank2'
//
// The commands beside it are compare (against NumPy and PyTorch), sweep (random
// work against the loop) and load (idle, busy and ten times the size).
package bench
