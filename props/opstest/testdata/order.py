"""Records NumPy's answers, and PyTorch's for BottomK and ReduceBy, in order.json.gz.

Run it in this directory. Elements are stored as their bit patterns.
"""

import gzip
import json
import warnings

import numpy as np
import torch

rng = np.random.default_rng(1)
warnings.simplefilter("ignore")
answers = []


def record(op, name, inputs, outputs, *args):
    def bits(arrays):
        arrays = map(np.asarray, arrays)
        return [{"Shape": a.shape, "Bits": a.ravel().view(f"u{a.itemsize}").tolist()} for a in arrays]

    answers.append({"Op": op, "Type": name, "In": bits(inputs), "Out": bits(outputs), "Args": [int(a) for a in args]})


def values(name, shape):
    """Returns elements with many ties, and the type's extremes."""
    if name.startswith("float"):
        info = np.finfo(name)
        pool = [0.0, -0.0, np.nan, -np.nan, 1, -1, 2.75, np.inf, -np.inf, info.max, info.min, info.smallest_subnormal]
    else:
        info = np.iinfo(name)
        pool = [0, 1, info.max, info.min, 2, info.max - 1, info.min + 1, info.min // 2]
    return np.asarray(rng.choice(np.array(pool[: rng.choice([2, 4, 12])], name), shape))


def some_shape(min_rank):
    return tuple(rng.choice([0, 1, 2, 3, 7], p=[0.08, 0.17, 0.25, 0.25, 0.25], size=rng.integers(min_rank, 4)).tolist())


for name in "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split():
    in_torch = name not in ("uint16", "uint32", "uint64")
    for _ in range(40 if name.startswith("float") else 12):
        a, other = values(name, some_shape(0)), values(name, some_shape(0))
        record("isin", name, [a, other], [np.isin(a, other)])
        record("unique", name, [a], np.unique(a, return_index=True, return_inverse=True, return_counts=True))
        table = np.sort(other, axis=None)
        for right, side in enumerate(["left", "right"]):
            record("searchsorted", name, [table, a], [np.searchsorted(table, a, side)], right)

        a = values(name, some_shape(1))
        axis = int(rng.integers(a.ndim))
        record("sort", name, [a], [np.sort(a, axis, kind="stable")], axis)
        if name != "float16" or not np.isnan(a).any():  # NumPy puts NaN first in rows of float16, and last in all others
            record("uniquealong", name, [a], np.unique(a, True, True, True, axis), axis)
        if in_torch:
            # topk leaves the order of ties open, so a stable sort settles them.
            k = int(rng.integers(a.shape[axis] + 1))
            order = np.argsort(a, axis, kind="stable").take(np.arange(k), axis)
            low = np.take_along_axis(a, order, axis)
            np.testing.assert_array_equal(low, torch.topk(torch.from_numpy(a), k, axis, largest=False).values.numpy())
            record("bottomk", name, [a], [low, order], k, axis)

    for op in ["sum", "prod", "amin", "amax", "mean"] * (4 if in_torch else 0):
        # Small numbers, on which no order of operations rounds or wraps.
        shape, n = (int(rng.integers(5)), *some_shape(0)[:2]), int(rng.integers(1, 5))
        v = rng.choice([1, 2, 3] if name == "uint8" else [-3, -1, 1, 2, 3], shape).astype(name)
        if name.startswith("float") and v.size:
            v.flat[0] = rng.choice([1, np.inf, np.nan])
        groups = rng.integers(n, size=len(v))
        spread = torch.from_numpy(groups).reshape(len(v), *[1] * (v.ndim - 1)).expand(shape)
        source = torch.from_numpy(v)
        empty = source.new_full((n, *shape[1:]), op == "prod")  # what a group without rows gives
        out = empty.scatter_reduce(0, spread, source, op, include_self=False)
        if op != "mean" or name.startswith("float"):  # ReduceBy refuses a mean of integers
            record(op, name, [v, groups], [out.numpy()], n)

for _ in range(60):
    mask = np.asarray(rng.random(some_shape(1)) < rng.choice([0.1, 0.5, 0.9]))
    axis = int(rng.integers(mask.ndim))
    if mask.shape[axis]:
        record("argmax", "uint8", [mask], [mask.argmax(axis)], axis)
        record("argmin", "uint8", [mask], [mask.argmin(axis)], axis)
    shape = tuple(max(n, 1) for n in some_shape(1))
    flat = np.asarray(rng.integers(np.prod(shape), size=some_shape(0)))
    record("unravel", "int64", [flat], [np.stack(np.unravel_index(flat, shape), -1)], *shape)

with gzip.GzipFile("order.json.gz", "wb", mtime=0) as out:
    out.write(json.dumps(answers, separators=(",", ":")).encode())
print(len(answers), "answers from NumPy", np.__version__, "and PyTorch", torch.__version__)
