// Package imagetest holds the tests of resizing and sampling: a naive reference, the answers
// of PyTorch, Pillow and OpenCV that it is held to, and the properties that hold the library to it.
package imagetest
