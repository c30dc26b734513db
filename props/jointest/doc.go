// Package jointest compares joining, splitting and lists with a naive reference,
// and that reference with answers recorded from NumPy. It has only tests.
package jointest
