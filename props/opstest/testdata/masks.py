"""Records NumPy's answers, and PyTorch's for TopK and bfloat16, in masks.json.gz.

Run it in this directory. Elements are stored as their bit patterns.
"""

import gzip
import json
import operator

import numpy as np
import torch

rng = np.random.default_rng(1)
np.seterr(all="ignore")
REALS = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split()
RELATIONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}
answers = []


def bits(a):
    a = np.asarray(a)
    return {"Shape": a.shape, "Bits": a.ravel().view(f"u{a.itemsize}").tolist()}


def record(op, name, inputs, outputs, *args, **more):
    answers.append({"Op": op, "Type": name, "In": [bits(a) for a in inputs], "Out": [bits(a) for a in outputs], "Args": args, **more})


def values(name, shape):
    """Returns elements with many ties, and the type's extremes."""
    if name == "bool":
        return rng.integers(0, 2, shape).astype(bool)
    if name.startswith("float"):
        info = np.finfo(name)
        pool = [0.0, -0.0, 1, -1, 0.5, 2.75, np.inf, -np.inf, np.nan, -np.nan, info.max, info.min, info.smallest_subnormal]
    else:
        info = np.iinfo(name)
        pool = [0, 0, 1, 2, 3, info.max, info.max - 1, info.min, info.min + 1, info.min // 2]
    return np.asarray(rng.choice(np.array(pool, name), shape))


def some_shape(min_rank):
    return tuple(rng.choice([0, 1, 2, 3, 4, 5], p=[0.04, 0.16, 0.2, 0.2, 0.2, 0.2], size=rng.integers(min_rank, 4)).tolist())


def within(shape):
    return tuple(n if rng.random() < 0.7 else 1 for n in shape[rng.integers(0, 2):])


def convertible(source, target):
    """Returns elements whose conversion NumPy defines: a float must fit an integer target."""
    if not source.startswith("float"):
        raw = rng.integers(0, 256, 16 * np.dtype(source).itemsize, dtype="u1").view(source)
        return np.concatenate([values(source, 8), raw, raw >> rng.integers(0, 8 * raw.itemsize, 16).astype(source)])
    halfway = [s * (1 + m * 2.0**-11 + e) for s in (1, 2.0**-15) for m in (1, 3) for e in (0, 2.0**-40)]
    a = np.concatenate([values(source, 12), np.array(halfway + [65519.99, 65520], source),
                        (rng.normal(size=24) * 2.0 ** rng.integers(-26, 64, 24)).astype(source)])
    if target.startswith("float"):
        return a
    wide, info = np.trunc(a.astype("f8")), np.iinfo(target)
    return a[(wide >= info.min) & (wide < float(info.max + 1))]


for name in REALS:
    for target in REALS:
        a = convertible(name, target)
        record("cast", name, [a], [a.astype(target)], To=target)
    for bounds in [(0, 9, 1), (100, 3, -7), (5, 5, 1), (2, 50, 16), (9, 2, 1)]:
        record("arange", name, [], [np.arange(*bounds).astype(name)], *bounds)
    for _ in range(10):
        shape = some_shape(0)
        a, x = values(name, shape), values(name, ())
        for op, f in RELATIONS.items():
            record(op, name, [a], [f(a, x)], X=bits(x)["Bits"][0])
        record("isnan", name, [a], [np.isnan(a)])
        record("argwhere", name, [a], [np.argwhere(a)])
        cond, y = values("bool", within(shape)), values(name, within(shape))
        record("where", name, [cond, a, y], [np.where(cond, a, y)])
        other, op = values("bool", within(shape)), rng.choice(["and", "or", "xor"]).item()
        record(op, "bool", [cond, other], [getattr(np, "logical_" + op)(cond, other)])
        if not name.startswith("float"):
            record("sequence", name, [a], [np.arange(4, dtype=name) < a[..., None]], 4)

        a = values(name, some_shape(1))
        axis = int(rng.integers(a.ndim))
        record("argsort", name, [a], [np.argsort(a, axis, kind="stable")], axis)
        if a.shape[axis]:
            record("argmax", name, [a], [np.argmax(a, axis)], axis)
            record("argmin", name, [a], [np.argmin(a, axis)], axis)
        if name not in ("uint16", "uint32", "uint64"):
            # topk leaves the order of ties open, so a stable sort settles them.
            t, k = torch.from_numpy(a), int(rng.integers(a.shape[axis] + 1))
            order = torch.sort(t, dim=axis, descending=True, stable=True).indices.narrow(axis, 0, k).numpy()
            top = np.take_along_axis(a, order, axis)
            np.testing.assert_array_equal(top, torch.topk(t, k, axis).values.numpy())
            record("topk", name, [a], [top, order], k, axis)

singles = np.concatenate([convertible("float32", "float32"), np.array([1 + 2.0**-8, 1 + 3 * 2.0**-8, 2.0**-134, 3 * 2.0**-134], "f4")])
halves = torch.from_numpy(singles).bfloat16()
record("cast", "float32", [singles], [halves.view(torch.int16).numpy()], To="bfloat16")
record("cast", "bfloat16", [halves.view(torch.int16).numpy()], [halves.double().numpy()], To="float64")

with gzip.GzipFile("masks.json.gz", "wb", mtime=0) as out:
    out.write(json.dumps(answers, separators=(",", ":")).encode())
print(len(answers), "answers from NumPy", np.__version__, "and PyTorch", torch.__version__)
