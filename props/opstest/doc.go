// Package opstest tests resizing, sampling, and the operations of package nd other than indexing. The library
// is held to a naive reference by property, and the reference to answers that the scripts in testdata recorded
// from NumPy, PyTorch, einops, Pillow and OpenCV. It has only tests.
//
// Files named order_* are for sorting, searching and grouping; arrange_* for windows, padding and their
// like; join_* for joining, splitting and lists; image_* for resizing and sampling; and the rest for what
// makes masks and indices.
// They are one package because each package that gives every element type to nd takes ten seconds to build.
package opstest
