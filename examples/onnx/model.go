package main

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/ndkernel/ndkernel/calc"
	"github.com/ndkernel/ndkernel/nd"
)

// train returns an ONNX model that prefers the digit whose mean image m is nearest to x.
// That is one linear layer, since -|x - m|² is 2 x·m - |m|², less a term that is the same for every digit.
func train(images calc.Value[uint8], labels calc.Value[int64]) ([]byte, error) {
	isDigit := calc.FromMask[float32](calc.Arange[int64](digits).Unsqueeze(1).Equal(labels)).Unsqueeze(2) // (digits, images, 1)
	m := isDigit.Mul(scaled(images)).Sum(1).Div(isDigit.Sum(1))
	var weights, bias nd.Array[float32]
	if err := calc.EvalAll(m.MulScalar(2).Transpose().As(&weights), m.Mul(m).Sum(1).Neg().As(&bias)); err != nil {
		return nil, err
	}
	return linearModel(weights, bias), nil
}

// linearModel encodes logits = input·weights + bias. A real program would read a file that
// its framework exported. The numbers are those of the fields in onnx.proto.
func linearModel(weights, bias nd.Array[float32]) []byte {
	const irVersion, opset = 8, 13
	node := message(1, text(1, "input"), text(1, "weights"), text(1, "bias"), text(2, "logits"), text(4, "Gemm"))
	graph := message(7, node, text(2, "nearest mean"), constant("weights", weights), constant("bias", bias),
		message(11, variable("input", batch, pixels)), message(12, variable("logits", batch, digits)))
	return slices.Concat(number(1, irVersion), graph, message(8, number(2, opset)))
}

// float is ONNX's number for float32.
const float = 1

func constant(name string, a nd.Array[float32]) []byte {
	var dims []byte
	for _, n := range a.Shape() {
		dims = append(dims, number(1, n)...)
	}
	raw := nd.Must(binary.Append(nil, binary.LittleEndian, a.ToSlice()))
	return message(5, dims, number(2, float), text(8, name), message(9, raw))
}

func variable(name string, rows, columns int) []byte {
	shape := message(2, message(1, number(1, rows)), message(1, number(1, columns)))
	return slices.Concat(text(1, name), message(2, message(1, number(1, float), shape)))
}

func number(field protowire.Number, n int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), uint64(n))
}

func text(field protowire.Number, s string) []byte { return message(field, []byte(s)) }

func message(field protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), slices.Concat(parts...))
}
