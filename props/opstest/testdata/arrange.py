"""Records what NumPy and einops answer, in arrange.json.gz. Run it in this folder.

Each input holds 0, 1, 2 and so on, so a result's values are positions in it. The fill is NaN, recorded as -1."""

import gzip
import itertools
import json
import math

import einops
import numpy as np

rng = np.random.default_rng(0)
answers = []
SHAPES = [(), (0,), (1,), (2,), (3,), (5,), (0, 3), (2, 0), (1, 1), (1, 4), (3, 4), (4, 2), (2, 3, 4), (2, 0, 3), (2, 1, 3, 2)]


def record(op, shape, f, **arguments):
    a = np.arange(math.prod(shape), dtype=float).reshape(shape)
    try:
        r = np.asarray(f(a))
        want = {"Shape": r.shape, "From": np.nan_to_num(r, nan=-1).astype(int).ravel().tolist()}
    except (ValueError, einops.EinopsError):
        want = None
    answers.append({"Op": op, "Shape": shape, **arguments, "Want": want})


def draw(low, high, n):
    return rng.integers(low, high + 1, n).tolist()


def windows(a, axis, size, step):
    every = np.lib.stride_tricks.sliding_window_view(a, size, axis)
    return every[(slice(None),) * (axis % a.ndim) + (slice(None, None, step),)]


def pad(a, mode, widths):
    widths = widths + [[0, 0]] * (a.ndim - len(widths))
    if not widths:
        return np.pad(a, 0, mode)
    return np.pad(a, widths, mode, **({"constant_values": np.nan} if mode == "constant" else {}))


MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]
for shape in SHAPES:
    rank = len(shape)
    axes = range(-rank - 1, rank + 1)
    for axis, size, step in itertools.product(axes, [-1, 0, 1, 2, 3, 5], [1, 2, 7]):
        record("windows", shape, lambda a: windows(a, axis, size, step), Args=[axis, size, step])
    for offset, axis1, axis2 in itertools.product([-4, -1, 0, 2, 3], axes, axes):
        record("diagonal", shape, lambda a: a.diagonal(offset, axis1, axis2), Args=[offset, axis1, axis2])
    for _ in range(12):
        shifts = draw(-9, 9, rng.integers(rank + 2))
        if shifts:
            record("roll", shape, lambda a: np.roll(a, shifts, tuple(range(len(shifts)))), Args=shifts)
        counts = draw(0, 3, rng.integers(min(rank + 3, 5)))
        record("tile", shape, lambda a: np.tile(a, counts), Args=counts)
        for mode in MODES:
            widths = [draw(0, 7 if rank < 3 else 3, 2) if rng.integers(4) else [0, 0] for _ in range(rng.integers(rank + 1))]
            record(mode, shape, lambda a: pad(a, mode, widths), Widths=widths)
    for axis in axes:
        n = shape[axis] if -rank <= axis < rank else 1
        for counts in [[0], [1], [3], draw(0, 3, n), draw(0, 3, n), draw(1, 2, n + 2)]:
            record("repeat", shape, lambda a: np.repeat(a, np.array(counts, int), axis), Args=[axis, *counts])

record("roll", (), lambda a: np.roll(a, 0), Args=[])
record("tile", (3,), lambda a: np.tile(a, -1), Args=[-1])
record("repeat", (2,), lambda a: np.repeat(a, [2, -1], 0), Args=[0, 2, -1])
for mode, n, before, after in itertools.product(MODES, [1, 2, 3, 4], [-1, 0, 1, 2, 3, 4, 5, 9, 17], [0, 1, 3, 4, 8, 19]):
    record(mode, (n,), lambda a: pad(a, mode, [[before, after]]), Widths=[[before, after]])

PATTERNS = [
    ("->", {}), ("-> 1 ()", {}), ("-> 3 k", {"k": 2}), ("... -> ...", {}), ("... -> (...)", {}), ("... -> 2 ... 1", {}),
    ("a -> a", {"a": 3}), ("a -> (a 2)", {}), ("a -> (r a) 1", {"r": 2}), ("a -> a r", {"r": 0}), ("(a b) -> b a", {"b": 2}),
    ("(a b) -> (b a)", {"a": 3, "b": 2}), ("(a 1) -> (1 a 1)", {}), ("h w -> w h", {}), ("h w->(w h)", {}), ("() w -> w", {}),
    ("1 1 ->", {}), ("h w -> (h 2) (w 3)", {}), ("h w -> h w c", {"c": 3}), ("a ... -> ... a", {}), ("... c -> c (...)", {}),
    ("a ... b -> b (... a)", {}), ("... (a b) -> a ... b", {"a": 2}), ("a b ... -> (b a) 1 ...", {}),
    ("b h w -> (b w) h", {}), ("b t (h d) -> b h t d", {"h": 2}), ("b (h p) w -> p b(w h)", {"p": 3}),
    ("n c (h p) (w q) -> n (h w) (p q c)", {"p": 2, "q": 2}), ("b (c i j) h w -> b c (h i) (w j)", {"i": 2, "j": 2}),
    ("(b1 b2) h_0 w größe -> (b1 h_0) (b2 w) größe", {"b1": 2}),
]
for (pattern, sizes), shape in itertools.product(PATTERNS, SHAPES + [(6,), (1, 2, 4, 6), (2, 4, 2, 3)]):
    record("rearrange", shape, lambda a: einops.repeat(a, pattern, **sizes), Pattern=pattern, Sizes=sizes)

with gzip.GzipFile("arrange.json.gz", "wb", mtime=0) as out:
    out.write(json.dumps(answers, separators=(",", ":")).encode())
print(len(answers), "answers from NumPy", np.__version__, "and einops", einops.__version__)
