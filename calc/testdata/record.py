"""Records NumPy's and PyTorch's answers to single steps of package calc, for TestNumPy.

Run it from this folder: python record.py
"""
import gzip
import json

import numpy as np
import torch

rng = np.random.default_rng(1)
np.seterr(all="ignore")
cases = []

BINARY = dict(
    Add=np.add, Sub=np.subtract, Mul=np.multiply, Div=np.divide, FloorDiv=np.floor_divide, Mod=np.mod, Minimum=np.minimum, Maximum=np.maximum,
    Less=np.less, LessEqual=np.less_equal, Greater=np.greater, GreaterEqual=np.greater_equal, Equal=np.equal, NotEqual=np.not_equal)
UNARY = dict(Neg=np.negative, Abs=np.abs, Floor=np.floor, Round=np.round, IsNaN=np.isnan)
ON_FLOATS = dict(Sqrt=np.sqrt, Exp=np.exp, Log=np.log, Tanh=np.tanh, Sigmoid=lambda x: torch.sigmoid(torch.tensor(x).double()).numpy().astype(x.dtype))
REDUCTIONS = dict(Sum=np.sum, Prod=np.prod, Mean=np.mean, Min=np.min, Max=np.max)
AXES = [[], [0], [1], [-1], [0, 2], [2, 1, 0]]


def bits(a):
    a = np.asarray(a)
    return a.view(f"u{a.itemsize}").ravel().tolist()


def tensor(a):
    return dict(Type=str(a.dtype), Shape=a.shape, Bits=bits(a))


def record(op, args, result, **step):
    """A result of None is an error."""
    cases.append(dict(
        Step=dict(Op=op, **step), Args=[tensor(a) for a in args], Result=None if result is None else tensor(np.asarray(result))))


def plain(t, *shape):
    x = rng.uniform(-3, 3, shape)
    return (np.abs(x) if t.kind == "u" else x).astype(t)


def corners(t, zeros=(0.0, -0.0)):
    if t.kind != "f":
        i = np.iinfo(t)
        return np.array([i.min, i.min + 1, i.max, i.max - 1, 0, 1, 2, 7] + [-1, -2, -7] * (t.kind == "i"), t)
    f = np.finfo(t)
    return np.array([np.nan, np.inf, -np.inf, f.max, f.min, f.smallest_subnormal, 1, -1, 0.5, 1.5, -2.5, 0.1, 7, -30, *zeros], t)


def exactly(result, t):
    """Integers as the type t, or None if they do not fit."""
    result, i = np.array(result, object), np.iinfo(t)
    return result.astype(t) if all(i.min <= v <= i.max for v in result.flat) else None


def reduced(op, x, axes, keep):
    how = dict(axis=tuple(axes) or None, keepdims=keep)
    count = np.ones(x.shape, object).sum(**how)
    if op in ("Min", "Max", "Mean") and np.any(count == 0):
        return None
    if x.dtype.kind == "f" and op == "Prod":  # NumPy's overflows midway
        return np.prod(x.astype(np.longdouble), **how).astype(x.dtype)
    if x.dtype.kind == "f":  # half floats are reduced in float32
        return REDUCTIONS[op](x.astype(np.result_type(x, np.float32)), **how).astype(x.dtype)
    if op == "Mean":
        return None
    return exactly(REDUCTIONS[op](x.astype(object), **how), x.dtype)


for t in map(np.dtype, "int8 uint8 int16 uint32 int64 uint64 float16 float32 float64".split()):
    floats = t.kind == "f"
    for op, f in BINARY.items():
        # Which of two zeros NumPy takes depends on the processor.
        x = y = corners(t, (0.0,)) if op in ("Minimum", "Maximum") else corners(t)
        if op in ("Div", "FloorDiv", "Mod") and not floats:
            record(op, [x, y], None)
            y = y[y != 0]
            if op == "Div":
                continue
        record(op, [x[:, None], y], f(x[:, None], y))
        record(op, [x], f(x, y[-1]), Scalars=bits(y[-1]))
    for op, f in (UNARY | ON_FLOATS if floats else UNARY).items():
        x = np.concatenate([corners(t), plain(t, 20)])
        record(op, [x], f(x))
    for bounds in ([1, 5], [5, 1], [0, 1], [1, 0]):
        x, bounds = corners(t), np.array(bounds, t)
        record("Clip", [x], np.clip(x, *bounds), Scalars=bits(bounds))
    c, x, y = rng.random((3, 1)) < 0.5, plain(t, 4), plain(t, 2, 1, 1)
    record("Where", [c, x, y], np.where(c, x, y))

    for op in REDUCTIONS:
        for i, axes in enumerate(AXES):
            x = plain(t, 2, 3, 4)
            record(op, [x], reduced(op, x, axes, i % 2 == 1), Ints=axes, Keep=i % 2 == 1)
        for x in (corners(t), corners(t)[2:4], plain(t, 0, 2)):
            record(op, [x], reduced(op, x, [0], False), Ints=[0])
    for x in (plain(t, 3, 5, 2), corners(t)[::-1].reshape(1, -1, 1).copy()):
        for axis in (0, 1, -1):
            sums = x.astype(np.float64 if floats else object).cumsum(axis)  # as in PyTorch
            record("CumSum", [x], sums.astype(np.result_type(x, np.float32)).astype(t) if floats else exactly(sums, t), Ints=[axis])
    if floats:
        odd = np.array([[1000, 1000, 0], [-np.inf, 1, 2], [-np.inf] * 3, [np.inf, 0, 1], [np.nan, 0, 1]], t)
        for x, axis in ((plain(t, 3, 5, 2), 1), (plain(t, 2, 40), -1), (odd, 1)):
            wide = torch.tensor(x.astype(np.result_type(x, np.float32)))
            record("Softmax", [x], wide.softmax(axis).numpy().astype(t), Ints=[axis])
            record("LogSoftmax", [x], wide.log_softmax(axis).numpy().astype(t), Ints=[axis])

x = np.arange(24, dtype=np.int16).reshape(2, 3, 4)
record("Transpose", [x], x.T.copy())
record("Transpose", [x], x.transpose(1, -1, 0).copy(), Ints=[1, -1, 0])
record("Reshape", [x], x.reshape(-1, 8), Ints=[-1, 8])
record("Get", [x], x[1, None, ::-1, [3, 0]], Index="1, None, ::-1, [3, 0]")

p, q = np.array([[False], [True]]), np.array([False, True])
for op, f in dict(And=np.logical_and, Or=np.logical_or, Xor=np.logical_xor).items():
    record(op, [p, q], f(p, q))
record("Not", [q], ~q)
for op, f in dict(Any=np.any, All=np.all, Count=np.count_nonzero).items():
    for axes in AXES:
        for m in (rng.random((2, 3, 4)) < 0.6, np.zeros((2, 0, 3), bool)):
            record(op, [m], f(m, axis=tuple(axes) or None), Ints=axes)

with gzip.GzipFile("numpy.json.gz", "wb", mtime=0) as out:
    out.write(json.dumps(cases, separators=(",", ":")).encode())
print(len(cases), "cases from NumPy", np.__version__, "and PyTorch", torch.__version__)
