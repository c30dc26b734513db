module github.com/ndkernel/ndkernel/examples/gonum

go 1.26.0

require (
	github.com/ndkernel/ndkernel v0.0.0
	gonum.org/v1/gonum v0.17.0
)

require (
	golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

replace github.com/ndkernel/ndkernel => ../..
