module github.com/ndkernel/ndkernel/examples/onnx

go 1.26.0

require (
	github.com/ndkernel/ndkernel v0.0.0
	github.com/yalue/onnxruntime_go v1.27.0
	google.golang.org/protobuf v1.36.12
)

require (
	github.com/edsrzf/mmap-go v1.2.0 // indirect
	golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

replace github.com/ndkernel/ndkernel => ../..
