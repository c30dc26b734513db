// Package bench holds the Go benchmarks. Each runs the library ("nd") and then
// the plain loop a user would write ("loop") on the same inputs:
//
//	go test ./bench -run '^$' -bench 'Family/gather/float32/rank2'
//	go test ./bench -run '^$' -bench 'Operation/ArgSort/int32'
//
// The commands beside it are compare (against NumPy, PyTorch and specialists), sweep (random
// work against the loop) and load (idle, busy and ten times the size). All of them
// take their work from bench/internal/work, whose comment says how to add some.
package bench
