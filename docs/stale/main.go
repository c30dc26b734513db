// Stale shows the bug in Go's compiler that docs/platforms.md describes. It should print only 7s.
package main

import "runtime"

type item struct {
	p *[64]int
	_ [4]int
}

var kept *[64]int

//go:noinline
func show(x item) {
	println(x.p[0])
	runtime.GC()
	for range 1000 {
		kept = new([64]int)
	}
}

func main() {
	for i := range 2 {
		kept = &[64]int{7}
		items := [2]item{{p: kept}, {p: kept}}
		kept = nil
		show(items[i])
		show(items[i]) // prints 0: the first call freed it
	}
}
