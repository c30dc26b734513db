"""Records NumPy's concatenate, stack, split and unstack into join.json.gz. Run it in this folder.

The inputs of a case hold 0, 1, 2 and so on, counting on from one to the next.
An answer is a list of arrays, or null where NumPy raises.
"""

import gzip
import json

import numpy as np

rng = np.random.default_rng(1)


def split(a, axis, sizes):
    """np.split takes positions and clamps them, so the sizes are checked here."""
    if min(sizes) < 0 or sum(sizes) != a.shape[axis]:
        raise ValueError
    return np.split(a, np.cumsum(sizes)[:-1], axis)


def answer(op, axis, shapes, sizes):
    parts, start = [], 0
    for shape in shapes:
        size = int(np.prod(shape))
        parts.append(np.arange(start, start + size).reshape(shape))
        start += size
    try:
        results = {
            "concat": lambda: [np.concatenate(parts, axis)],
            "stack": lambda: [np.stack(parts, axis)],
            "split": lambda: split(parts[0], axis, sizes),
            "unstack": lambda: np.unstack(parts[0], axis=axis),
        }[op]()
    except (ValueError, IndexError):
        return None
    return [{"shape": list(r.shape), "data": r.ravel().tolist()} for r in results]


cases = []
for i in range(1000):
    op = ["concat", "stack", "split", "unstack"][i % 4]
    rank = rng.choice([0, 1, 2, 2, 3, 3, 4, 7])
    shape = rng.choice([0, 1, 2, 3, 4], rank, p=[0.06, 0.34, 0.3, 0.2, 0.1]).tolist()
    span = rank + (op == "stack")
    axis = int(rng.integers(-span, span) if span and rng.random() < 0.93 else rng.choice([-span - 1, span]))
    valid = -rank <= axis < rank
    shapes, sizes = [shape], []
    if op in ("concat", "stack"):
        shapes = [list(shape) for _ in range(rng.integers(1, 5) if rng.random() < 0.98 else 0)]
        for s in shapes:
            if op == "concat" and valid:
                s[axis] = int(rng.integers(4))
            if rng.random() < 0.02:
                s.append(1)
            if s and rng.random() < 0.03:
                s[rng.integers(len(s))] += 1
    elif op == "split":
        sizes = rng.multinomial(shape[axis] if valid else 1, [1 / 3] * 3).tolist()
        sizes[0] += int(rng.choice([0, 1, -1], p=[0.9, 0.05, 0.05]))
    cases.append({"op": op, "axis": axis, "shapes": shapes, "sizes": sizes, "want": answer(op, axis, shapes, sizes)})

with gzip.GzipFile("join.json.gz", "wb", mtime=0) as f:
    f.write(json.dumps({"numpy": np.__version__, "cases": cases}).encode())
print(len(cases), "cases,", sum(c["want"] is None for c in cases), "refused, from NumPy", np.__version__)
