// Package ordertest tests sorting, searching and grouping in package nd. The library is held
// to a naive reference by property, and that reference to answers recorded from NumPy and PyTorch.
package ordertest
