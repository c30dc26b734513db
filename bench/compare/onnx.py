"""Models of one operator for ONNX Runtime. It runs as one program with peer.py, which follows it."""

ONNX_TYPES = {"float32": 1, "uint8": 2, "int32": 6, "int64": 7, "bool": 9, "float64": 11}


def protobuf(*fields):
    """Encodes pairs of a field's number and its value: a number that is not negative, text or bytes."""

    def varint(n):
        return bytes([n & 127 | 128]) + varint(n >> 7) if n > 127 else bytes([n])

    message = b""
    for number, value in fields:
        value = value.encode() if isinstance(value, str) else value
        message += varint(number << 3) + varint(value) if isinstance(value, int) else varint(number << 3 | 2) + varint(len(value)) + value
    return message


def onnx_call(operator, inputs, outputs, threads, **attributes):
    """Returns what runs one operator from the inputs into the outputs, which are bound beforehand."""

    def described(name, array):
        dims = protobuf(*((1, protobuf((1, n))) for n in array.shape))
        return protobuf((1, name), (2, protobuf((1, protobuf((1, ONNX_TYPES[array.dtype.name]), (2, dims))))))

    def attribute(name, value):
        if isinstance(value, list):
            return protobuf((1, name), (20, 7), *((8, n) for n in value))
        return protobuf((1, name), (20, 3), (4, value)) if isinstance(value, str) else protobuf((1, name), (20, 2), (3, value))

    ins, outs = {f"in{k}": a for k, a in enumerate(inputs)}, {f"out{k}": a for k, a in enumerate(outputs)}
    node = protobuf(*((1, name) for name in ins), *((2, name) for name in outs), (4, operator),
                    *((5, attribute(*pair)) for pair in attributes.items()))
    graph = protobuf((1, node), (2, operator), *((11, described(*pair)) for pair in ins.items()), *((12, described(*pair)) for pair in outs.items()))
    ort = MODULES["ort"]
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    session = ort.InferenceSession(protobuf((1, 8), (7, graph), (8, protobuf((2, 18)))), options, ["CPUExecutionProvider"])
    binding = session.io_binding()
    for bind, arrays in (binding.bind_input, ins), (binding.bind_output, outs):
        for name, array in arrays.items():
            bind(name, "cpu", 0, array.dtype.type, array.shape, array.ctypes.data)
    return lambda keep=(inputs, outputs): session.run_with_iobinding(binding)
