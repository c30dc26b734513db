"""Records NumPy's and PyTorch's answers to single steps of package calc, for TestNumPy.

Run it from this folder: python record.py
"""
import gzip
import json

import einops
import numpy as np
import torch

rng = np.random.default_rng(1)
np.seterr(all="ignore")
cases = []

BINARY = dict(
    Add=np.add, Sub=np.subtract, Mul=np.multiply, Div=np.divide, FloorDiv=np.floor_divide, Mod=np.mod, Minimum=np.minimum, Maximum=np.maximum,
    Less=np.less, LessEqual=np.less_equal, Greater=np.greater, GreaterEqual=np.greater_equal, Equal=np.equal, NotEqual=np.not_equal)
UNARY = dict(Neg=np.negative, Abs=np.abs, Floor=np.floor, Ceil=np.ceil, Round=np.round, Sign=np.sign, IsFinite=np.isfinite, IsNaN=np.isnan)
ON_FLOATS = dict(
    Sqrt=np.sqrt, Exp=np.exp, Log=np.log, Log1p=np.log1p, Sin=np.sin, Cos=np.cos, Tanh=np.tanh,
    Sigmoid=lambda x: torch.sigmoid(torch.tensor(x).double()).numpy().astype(x.dtype))
REDUCTIONS = dict(Sum=np.sum, Prod=np.prod, Mean=np.mean, Min=np.min, Max=np.max)
AXES = [[], [0], [1], [-1], [0, 2], [2, 1, 0]]


def bits(a):
    a = np.asarray(a)
    return a.view(f"u{a.itemsize}").ravel().tolist()


def tensor(a):
    return dict(Type=str(a.dtype), Shape=a.shape, Bits=bits(a))


def record(op, args, result, positions=(), error="Value", **step):
    """A result of None is an error. Positions are the index arrays, which follow the other arguments."""
    cases.append(dict(
        Step=dict(Op=op, **step), Type=step.get("To") or str(args[-1].dtype),
        Args=[tensor(a) for a in args] + [tensor(p) | dict(Type="bool" if p.dtype == bool else "int") for p in positions],
        **(dict(Error=error) if result is None else dict(Result=tensor(np.asarray(result))))))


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


def record_powers(t):
    x = y = corners(t)
    if t.kind == "i":
        record("Pow", [x, y], None)
        y = y[y >= 0]
    record("Pow", [x[:, None], y], np.power(x[:, None], y))
    for y in np.array([0, 2, 3, 5], t):
        x = plain(t, 10)
        record("Pow", [x], np.power(x, y), Scalars=bits(y))


def record_ranks(t):
    ties = rng.permuted(np.tile(corners(t), (3, 2)), axis=1)
    for x, axis in ((plain(t, 3, 5, 2), 1), (plain(t, 4, 3), 0), (ties, -1), (ties, 0)):
        record("Sort", [x], np.sort(x, axis, kind="stable"), Ints=[axis])
        for keep in (False, True):
            record("ArgMax", [x], x.argmax(axis, keepdims=keep), Ints=[axis], Keep=keep)
            record("ArgMin", [x], x.argmin(axis, keepdims=keep), Ints=[axis], Keep=keep)
        n = x.shape[axis]
        descending = n - 1 - np.flip(np.flip(x, axis).argsort(axis, kind="stable"), axis)  # the first of equals comes first
        for k in (0, 2, n):
            top = descending.take(range(k), axis)
            record("TopK", [x], np.take_along_axis(x, top, axis), Ints=[k, axis])
            record("ArgTopK", [x], top, Ints=[k, axis])
        record("TopK", [x], None, error="Shape", Ints=[n + 1, axis])
        x = np.where(x == 0, t.type(0), x)  # which of two zeros NumPy takes depends on the processor
        record("CumMax", [x], np.maximum.accumulate(x, axis), Ints=[axis])
        record("CumMin", [x], np.minimum.accumulate(x, axis), Ints=[axis])
    record("ArgMax", [plain(t, 0, 2)], None, error="Shape", Ints=[0])


def record_statistics(t):
    odd = np.array([[1000, 1001, 999], [-120, -121, -122], [np.nan, 0, 1], [-np.inf, 1, 2], [-np.inf] * 3, [np.inf, 0, 1], [np.inf, -np.inf, 0]])
    inputs = [(plain(t, 2, 3, 4), axes) for axes in AXES] + [(odd[:3], [1]), (odd, [1]), (plain(t, 0, 2), [0])]
    for i, (x, axes) in enumerate(inputs if t.kind == "f" else inputs[:1]):
        x, keep = x.astype(t), i % 2 == 1
        wide, how = x.astype(np.float64), dict(axis=tuple(axes or range(x.ndim)), keepdims=keep)
        has_answer = t.kind == "f" and x.size > 0
        for op, f in dict(Var=np.var, Std=np.std).items():
            record(op, [x], f(wide, **how).astype(t) if has_answer else None, Ints=axes, Keep=keep)
        total = torch.tensor(wide).logsumexp(how["axis"], keep).numpy().astype(t)
        record("LogSumExp", [x], total if t.kind == "f" else None, Ints=axes, Keep=keep)
        for q in (0, 0.3, 0.5, 1) if not np.isinf(x).any() else ():  # NumPy's interpolation makes NaN of infinities
            record("Quantile", [x], np.quantile(wide, q, **how).astype(t) if has_answer else None, Ints=axes, Keep=keep, Q=q)


for t in map(np.dtype, "int8 uint8 int16 uint32 int64 uint64 float16 float32 float64".split()):
    floats = t.kind == "f"
    record_powers(t)
    record_ranks(t)
    record_statistics(t)
    for bounds in ([0, 5, 1], [100, 3, -7], [4, 4, 1], [-2, 2, 1], [250, 260, 3]):
        numbers = np.arange(*bounds)
        record("Arange", [], numbers.astype(t) if floats else exactly(numbers, t), Ints=bounds, To=str(t))
    record("FromMask", [np.array([True, False])], np.array([True, False]).astype(t), To=str(t))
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
record("Unsqueeze", [x], np.expand_dims(x, (0, -2)), Ints=[0, -2])
for axis, size, by in ([2, 2, 1], [1, 3, 1], [-1, 1, 2], [2, 2, 3]):
    record("Windows", [x], torch.tensor(x).unfold(axis, size, by).numpy().copy(), Ints=[axis, size, by])
for pattern, sizes in (("a b (c d) -> (d a) c b", dict(d=2)), ("a ... c -> c 1 (... a)", {}), ("a b c -> (a 2) b (r c)", dict(r=3))):
    record("Rearrange", [x], einops.repeat(x, pattern, **sizes).copy(), Index=pattern, Sizes=sizes)
for shifts in ([1], [0, -1, 9], [-7, 3]):
    record("Roll", [x], np.roll(x, shifts, range(len(shifts))), Ints=shifts)
for a, widths in ((x, [1, 0]), (x, [0, 0, 2, 1, 3, 4]), (x[0, :, :1].copy(), [40, 29, 2, 3]), (x[0, 0, :2], [0, 31])):
    pairs = np.reshape(widths + [0] * (2 * a.ndim - len(widths)), (-1, 2))
    record("Pad", [a], np.pad(a, pairs, constant_values=-7), Ints=widths, Scalars=bits(np.int16(-7)))
    for border in ("edge", "reflect", "symmetric", "wrap"):
        record("Extend", [a], np.pad(a, pairs, border), Ints=widths, Border=border)
for axis in (0, 1, -1):
    parts = [x, x.take([], axis), -x.take([1], axis)]
    record("Concat", parts, np.concatenate(parts, axis), Ints=[axis])
    record("Stack", [x, -x], np.stack([x, -x], axis), Ints=[axis])
record("Stack", [x, x[:1]], None, error="Shape", Ints=[0])

rows, columns, mask, labels = np.array([[1], [-2]]), np.array([3, 0, -1]), np.array([True, False, True]), rng.integers(0, 3, (2, 4))
for op in ("Get", "Of"):
    record(op, [x], x[x % 5 == 0], [x % 5 == 0], Selector="Items")
    record(op, [x], x[rows, ::-1, columns], [rows, columns], Index="{}, ::-1, {}")
    record(op, [x], x[:, mask, rows], [mask, rows], Index=":, {}, {}")
    record(op, [x], x.compress(mask, 1), [mask], Selector="On", Ints=[1])
    record(op, [x], x.take(rows, -1), [rows], Selector="On", Ints=[-1])
    record(op, [x], x.flat[rows], [rows], Selector="Flat")
    record(op, [x], x[np.ix_(rows[:, 0], mask, columns)], [rows[:, 0], mask, columns], Selector="Outer")
    record(op, [x], np.take_along_axis(x, labels[:, None], 1), [labels], Selector="Pick", Ints=[1], Keep=True)
    record(op, [x], np.take_along_axis(x, labels[:, None], 1)[:, 0], [labels], Selector="Pick", Ints=[1])
    record(op, [x], x[np.arange(2), labels[:, 0], labels[:, 1]], [labels[:, :2]], Selector="Coords", Ints=[1])
    record(op, [x], None, [columns], error="Index", Selector="Items")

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
