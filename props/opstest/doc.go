// Package opstest tests the operations that make masks and indices against a
// naive reference, and the reference against answers recorded from NumPy and
// PyTorch by testdata/record.py.
package opstest
