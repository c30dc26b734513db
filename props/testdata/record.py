"""Records what NumPy and PyTorch answer, for the tests of the reference indexer.

    python record.py        # rewrites answers.json.gz, beside this file

Each source array holds its own row-major positions, so an answer says where
every element came from. PyTorch answers what NumPy cannot: Pick with smaller
extents, Mean, and bfloat16. The cases are seeded, and avoid the few places
where the library departs from NumPy on purpose.
"""

import base64
import gzip
import json
import pathlib
import random

import numpy as np
import torch

rng = random.Random(1)
NUMBERS = (
    "int8 int16 int32 int64 uint8 uint16 uint32 uint64 "
    "float16 bfloat16 float32 float64 complex64 complex128"
).split()
UFUNCS = {"add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum, "sub": np.subtract, "div": np.divide}
REDUCTIONS = {"add": "sum", "mul": "prod", "min": "amin", "max": "amax", "mean": "mean"}


def chance(p):
    return rng.random() < p


def filled(shape, draw, dtype):
    return np.array([draw() for _ in range(int(np.prod(shape)))], dtype).reshape(shape)


def some_shape(low, high):
    return [rng.choices(range(6), (1, 6, 10, 10, 6, 3))[0] for _ in range(rng.randint(low, high))]


def some_position(n):
    return rng.randrange(-n, n) if n and chance(0.99) else rng.choice((n, -n - 1))


def some_positions(shape, n):
    return filled(shape, lambda: some_position(n), np.int64)


def some_slice(n):
    def bound():
        return rng.randint(-n - 2, n + 2) if chance(0.35) else None

    return slice(bound(), bound(), rng.choice((None, None, 1, 2, 3, -1, -1, -2, -3)))


def some_mask(shape):
    if shape and 0 not in shape and chance(0.04):
        shape = [shape[0] + 1, *shape[1:]]
    return filled(shape, lambda: chance(0.6), bool)


def some_item(extents, kinds, joint):
    """Returns an item for the first of these axes, and how many axes it uses."""
    kind = rng.choice(kinds)
    if kind == "point":
        return some_position(extents[0]), 1
    if kind == "slice":
        return some_slice(extents[0]), 1
    if kind == "positions":
        shape = [1 if chance(0.2) else n for n in joint[rng.choice((0, 0, 0, 1, 2)) :]]
        return some_positions(shape, extents[0]), 1
    if kind == "mask":
        used = rng.randint(1, len(extents))
        return some_mask(extents[:used]), used
    return (None if kind == "newaxis" else np.array(chance(0.8))), 0


def describe(item):
    """Spells a NumPy index item as the fields of ref.Item."""
    if item is None:
        return {"kind": "newaxis"}
    if item is Ellipsis:
        return {"kind": "ellipsis"}
    if isinstance(item, int):
        return {"kind": "point", "at": item}
    if isinstance(item, slice):
        return {"kind": "slice", "start": item.start, "stop": item.stop, "step": item.step}
    kind = "mask" if item.dtype == bool else "positions"
    return {"kind": kind, "shape": item.shape, "values": item.astype(int).ravel().tolist()}


def selector(kind, axis, indices, **more):
    return [describe(indices) | {"kind": kind, "axis": axis} | more]


def some_axis(shape):
    return rng.randrange(-len(shape), len(shape))


# Each function below returns an index for an array of the given shape, and a
# function that applies it.


def items(shape, kinds):
    joint, index, axis = some_shape(1, 2), [], 0
    while axis < len(shape) and chance(0.9):
        if chance(0.15) and (chance(0.05) or not any(i is Ellipsis for i in index)):
            index.append(Ellipsis)
            axis += rng.randint(0, len(shape) - axis - 1)
        item, used = some_item(shape[axis:], kinds, joint)
        index.append(item)
        axis += used
    if chance(0.05):
        index.append(rng.choice((0, None, slice(None, None, 0), np.array(True))))
    return [describe(i) for i in index], lambda a: a[tuple(index)]


def basic(shape):
    return items(shape, ["point", "slice", "slice", "newaxis"])


def advanced(shape):
    return items(shape, 2 * ["point", "slice", "positions", "positions"] + ["mask", "newaxis", "bool"])


def masked(shape):
    return items(shape, ["point", "slice", "mask", "mask", "newaxis"])


def gather(shape):
    axis = some_axis(shape)
    i = some_positions(some_shape(0, 2), shape[axis])
    # np.take skips the bounds check when the array is empty; brackets do not.
    skipped = (slice(None),) * (axis % len(shape))
    return selector("gather", axis, i), lambda a: np.take(a, i, axis) if a.size else a[(*skipped, i)]


def pick(shape):
    axis = some_axis(shape)
    extents = [rng.randint(min(n, 1), n) for n in shape]
    extents[axis] = rng.randint(1, 5)
    i = some_positions(extents, shape[axis])
    counted = torch.tensor(np.where(i < 0, i + shape[axis], i))  # PyTorch has no negative positions
    return selector("pick", axis, i), lambda a: torch.gather(torch.tensor(a), axis, counted).numpy()


def pick_labels(shape):
    axis, keep = some_axis(shape), chance(0.5)
    i = some_positions(np.delete(shape, axis), shape[axis])

    def apply(a):
        kept = np.take_along_axis(a, np.expand_dims(i, axis), axis)
        return kept if keep else kept.squeeze(axis)

    return selector("pick", axis, i, keep=keep), apply


def pick_broadcast(shape):
    axis = some_axis(shape)
    extents = [rng.randint(1, 3) if n == 1 else rng.choice((1, n, n)) for n in shape]
    extents[axis] = rng.randint(0, 4)
    i = some_positions(extents, shape[axis])
    return selector("pickbroadcast", axis, i), lambda a: np.take_along_axis(a, i, axis)


def coords(shape):
    batch = rng.randrange(len(shape))
    points = shape[:batch] + some_shape(0, 2)
    columns = [some_positions(points, n) for n in shape[batch : rng.randint(batch + 1, len(shape))]]
    grids = np.indices(points, sparse=True)[:batch]
    return selector("coords", batch, np.stack(columns, -1)), lambda a: a[(*grids, *columns)]


def on(shape):
    axis = some_axis(shape)
    item, _ = some_item(shape[axis:], ["point", "slice", "positions", "mask"], some_shape(1, 2))
    index = [{"kind": "on", "axis": axis, "items": [describe(item)]}]
    return index, lambda a: a[(slice(None),) * (axis % a.ndim) + (item,)]


def flat(shape):
    item, _ = some_item([int(np.prod(shape))], ["point", "slice", "positions", "mask"], some_shape(1, 2))
    return [{"kind": "flat", "items": [describe(item)]}], lambda a: np.array(a.ravel()[item])


def outer(shape):
    index, axes, axis = [], [], 0
    while axis < len(shape) and chance(0.9):
        item, used = some_item(shape[axis:], ["point", "slice", "positions", "mask"], some_shape(1, 2))
        if isinstance(item, np.ndarray) and not (item.any() if item.dtype == bool else item.size):
            break  # an empty array spares the others their bounds check, which ix records
        index.append(item)
        axes.append(axis)
        axis += used

    def apply(a):
        for axis, item in reversed(list(zip(axes, index))):
            a = a[(slice(None),) * axis + (item, Ellipsis)]
        return a

    return [{"kind": "outer", "items": [describe(i) for i in index]}], apply


def ix(shape):
    index = [some_positions([rng.randint(0, 4)], n) for n in shape]
    return [{"kind": "outer", "items": [describe(i) for i in index]}], lambda a: a[np.ix_(*index)]


def read(form):
    shape = some_shape(0 if form in (basic, advanced, flat) else 1, 4)
    index, apply = form(shape)
    a = np.arange(int(np.prod(shape))).reshape(shape)
    case = {"shape": shape, "index": index}
    try:
        result = apply(a)
    except (IndexError, ValueError, RuntimeError):
        return case | {"fails": True}
    case |= {"result": result.shape, "from": result.ravel().tolist()}
    if isinstance(result, np.ndarray) and result.size:  # NumPy's scalars are never views
        case["view"] = bool(np.shares_memory(a, result))
    return case


def assign():
    """Records where each element of a selection gets its value from."""
    selection = some_shape(1, 3)
    value = [1] * rng.choice((0, 0, 1, 2)) + selection[rng.choice((0, 0, 1, 2, 3)) :]
    value = [rng.randint(1, 2) if chance(0.25) else n for n in value]
    a, case = np.zeros(selection, int), {"selection": selection, "value": value}
    try:
        a[...] = np.arange(int(np.prod(value))).reshape(value)
    except ValueError:
        return case | {"fails": True}
    return case | {"from": a.ravel().tolist()}


def some_numbers(n, name):
    """Returns n numbers, as bits in the case of bfloat16."""
    if "int" in name:
        return np.frombuffer(rng.randbytes(n * np.dtype(name).itemsize), name).copy()

    def draw():
        return rng.choice((np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0)) if chance(0.1) else rng.gauss(0, 3)

    if name == "bfloat16":
        return (filled([n], draw, np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return filled([n], (lambda: complex(draw(), draw())) if "complex" in name else draw, name)


def accumulate(name, op):
    def encode(a):
        return base64.b64encode(a.tobytes()).decode()

    data, values = some_numbers(5, name), some_numbers(9, name)
    to = [rng.randrange(len(data)) for _ in values]
    if op == "div" and "int" in name:
        values = values >> (8 * values.itemsize - 4) | 1  # small, and not 0
    if name == "bfloat16" and op != "mean":  # PyTorch rounds halves at the end, and we at each step, so take one step
        to, values = rng.sample(range(len(data)), len(data)), values[: len(data)]
    case = {"type": name, "op": op, "data": encode(data), "to": to, "values": encode(values)}
    if op == "mean" and "int" in name:  # in Python's integers, since PyTorch's sums wrap
        for p in set(to):
            terms = [data[p], *values[np.equal(to, p)]]
            data[p] = sum(map(int, terms)) // len(terms)
    elif op == "mean":
        target, source = (torch.from_numpy(a).view(getattr(torch, name)) for a in (data, values))
        if "complex" in name:
            target, source = torch.view_as_real(target), torch.view_as_real(source)
        target.copy_(target.double().index_reduce(0, torch.tensor(to), source.double(), "mean"))
    elif name == "bfloat16":
        target, source = (torch.from_numpy(a).view(getattr(torch, name)) for a in (data, values))
        if op in REDUCTIONS:
            target.scatter_reduce_(0, torch.tensor(to), source, REDUCTIONS[op])
        else:
            target[to] = getattr(torch, op)(target[to], source)
    else:
        with np.errstate(all="ignore"):
            (np.floor_divide if op == "div" and "int" in name else UFUNCS[op]).at(data, to, values)
    return case | {"want": encode(data)}


def main():
    forms = {basic: 700, advanced: 1500, masked: 500, ix: 100}
    forms |= dict.fromkeys((gather, pick, pick_labels, pick_broadcast, coords, on, flat, outer), 200)
    pairs = [(name, op) for name in NUMBERS for op in REDUCTIONS | UFUNCS]
    answers = {
        "numpy": np.__version__,
        "torch": torch.__version__,
        "reads": [read(form) for form, count in forms.items() for _ in range(count)],
        "assignments": [assign() for _ in range(400)],
        "accumulations": [accumulate(name, op) for name, op in pairs for _ in range(6)],
    }
    text = json.dumps(answers, separators=(",", ":"))
    pathlib.Path(__file__).with_name("answers.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
