// Package arrangetest tests windows, diagonals, rolling, tiling, repeating, padding and
// Rearrange, and also Equal, against a naive reference, and the reference against answers recorded from
// NumPy and einops by testdata/record.py.
package arrangetest
