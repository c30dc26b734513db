"""Records str(a) from NumPy into numpy.json.gz. Run it in this folder.

A case holds a few values and a shape. The array repeats the values in row-major
order until the shape is full, so large arrays cost little space.
"""

import gzip
import json

import numpy as np

rng = np.random.default_rng(1)
cases = []

SHAPES = [
    (1,), (3,), (7,), (40,), (2, 3), (3, 1), (2, 30), (2, 2, 2), (2, 1, 2, 9), (1,) * 30 + (9,),
    (1001,), (2, 600), (600, 2), (7, 150), (6, 7, 30), (7, 2, 7, 11),
]
SPECIAL = [0.0, -0.0, np.nan, np.inf, -np.inf]
EDGES = [1, 0.1, 0.5, 1e-4, 9.9e-5, 1e-5, 999, 1000, 1001, 65504, 999999, 1e6, 99999999, 1e8,
         1e15, 1e16, 1e-100, 1e100, 1 / 3, 0.123456785, 0.999999999, 9.9999999999e-5, 5e-324]


def record(values, shape):
    text = str(np.resize(values, shape))
    if values.dtype.kind == "U":
        data = {"type": "string", "strings": values.tolist()}
    else:
        data = {"type": values.dtype.name, "hex": values.astype(values.dtype.newbyteorder("<")).tobytes().hex()}
    cases.append({**data, "shape": list(shape), "want": text})


def some_shape():
    return SHAPES[rng.integers(len(SHAPES))]


def floats(n):
    x = [
        lambda: rng.normal(size=n),
        lambda: rng.integers(-20, 200, n).astype(float),
        lambda: rng.uniform(0, 50, n).round(rng.integers(1, 4)),
        lambda: rng.uniform(1, 9, n) * 10.0 ** rng.integers(-7, 10),
        lambda: rng.normal(size=n).round(1) * 10.0 ** rng.integers(-120, 120, n),
        lambda: rng.choice(EDGES, n) * rng.choice([1, 1, -1], n),
    ][rng.integers(6)]()
    return np.where(rng.random(n) < rng.choice([0, 0, 0.3, 0.9]), rng.choice(SPECIAL, n), x)


np.seterr(all="ignore")
for dtype in ["f2", "f4", "f8"]:
    for x in SPECIAL + EDGES + [-2.5, -1e20]:
        record(np.array([x], dtype), ())
        record(np.array([x], dtype), (1,))
        record(np.array([1, x], dtype), (2,))
    for _ in range(120):
        record(floats(rng.integers(1, 8)).astype(dtype), some_shape())

# Halves have their own digit search: every power of two, and a sample of the rest.
for bits in [*range(0, 0x7C00, 0x400), *(1 << k for k in range(10)), *rng.integers(0, 1 << 16, 200)]:
    record(np.array([bits], "u2").view("f2"), ())

for dtype in ["c8", "c16"]:
    for i in range(120):
        n = rng.integers(1, 6)
        z = np.empty(n, dtype)
        z.real, z.imag = floats(n), floats(n)
        record(z, some_shape() if i % 2 else ())

for dtype in ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]:
    info = np.iinfo(dtype)
    record(np.array([info.min, 0, info.max], dtype), (2, 3))
    record(np.array([info.max], dtype), ())
    for _ in range(8):
        record(rng.integers(max(info.min, -12), 120, 11).astype(dtype), some_shape())

for shape in SHAPES + [(), (0,), (2, 0, 3), (1000,), (10, 100), (1,) * 40 + (3,), (4,) * 5]:
    record(np.array([True, False, True, True, False]), shape)
    record(np.array([True]), shape)
    record(np.arange(-3, 14), shape)
    record(np.array(["a", "", "two words", "it's", 'a "b"', "'\"", "tab\tline\n", "back\\", "naïve", "日本語"]), shape)
record(np.array([1] * 500 + [123456] + [1] * 500), (1001,))  # an elided element sets no width
record(np.array(["x" * 90, "y"]), (2, 3))

with gzip.GzipFile("numpy.json.gz", "wb", mtime=0) as f:
    f.write(json.dumps({"numpy": np.__version__, "cases": cases}).encode())
print(len(cases), "cases from NumPy", np.__version__)
