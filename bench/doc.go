// Package bench holds the Go benchmarks. Each runs the library ("nd") and then
// the plain loop a user would write ("loop") on the same inputs:
//
//	go test ./bench -run '^$' -bench 'Family/gather/float32/rank2'
//	go test ./bench -run '^$' -bench 'Row/jobs/rotary'
//
// The commands beside it are compare (against Python), sweep (random indexing against the loop),
// files (large files against NumPy) and leaves (vector leaves against their twins in Go).
// The first two take their work from bench/internal/work, whose comment says how to add some.
package bench
