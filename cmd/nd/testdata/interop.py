"""Checks the nd command against NumPy, safetensors and PyTorch. It is not part of go test.

    python cmd/nd/testdata/interop.py PATH/TO/nd [FILE...]

Python must load what nd writes, for every element type, format and kind of view.
nd must read each array in each FILE as Python does, or refuse it if it is a pickle.
"""

import pathlib
import subprocess
import sys
import tempfile
import zipfile

import numpy as np
import safetensors.numpy
import safetensors.torch
import torch

TYPES = """bool int8 int16 int32 int64 uint8 uint16 uint32 uint64
float16 float32 float64 complex64 complex128""".split()
VIEWS = ["...", "1, 2, 3, ...", ":, :0", "::-1, 1:, ::2", "None, :, -1", "[1, 0, 1], :, ::-1"]

nd, *files = sys.argv[1:]
scratch = tempfile.TemporaryDirectory()
folder = pathlib.Path(scratch.name)
rng = np.random.default_rng(0)


def get(source, expr, suffix, name=None):
    out = folder / f"out{suffix}"
    flags = [] if name is None else ["--name", name]
    subprocess.run([nd, "get", source, expr, "-o", out, *flags], check=True, capture_output=True, text=True)
    return out


def load(path):
    if path.suffix == ".npy":
        return np.load(path)
    (a,) = (np.load(path) if path.suffix == ".npz" else safetensors.numpy.load_file(path)).values()
    return a


def check(got, want, what):
    def bits(a):
        return (a != 0).tobytes() if a.dtype == bool else a.astype(a.dtype.newbyteorder("<")).tobytes()

    assert (got.dtype.name, got.shape, bits(got)) == (want.dtype.name, want.shape, bits(want)), what


def noise(dtype):
    """Random bits, NaN payloads included."""
    high = 2 if dtype == "bool" else 256
    return rng.integers(0, high, (2, 3, 4 * np.dtype(dtype).itemsize), np.uint8).view(dtype)


def check_writing():
    count, source = 0, folder / "in.npy"
    for dtype in TYPES:
        for a in noise(dtype), np.asfortranarray(noise(dtype)):
            np.save(source, a)
            for suffix in [".npy", ".npz"] + [".safetensors"] * (dtype != "complex128"):
                for expr in VIEWS:
                    check(load(get(source, expr, suffix)), eval(f"a[{expr}]"), (dtype, suffix, expr))
                    count += 1
    a, source = noise("int16"), folder / "in.safetensors"
    safetensors.torch.save_file({"a": torch.from_numpy(a).view(torch.bfloat16)}, source)
    for expr in VIEWS:
        got = safetensors.torch.load_file(get(source, expr, ".safetensors"))["a"]
        assert got.dtype == torch.bfloat16
        check(got.view(torch.int16).numpy(), eval(f"a[{expr}]"), ("bfloat16", expr))
        count += 1
    print(f"Python loaded {count} files that nd wrote")


def arrays(path):
    if path.suffix == ".safetensors":
        return safetensors.numpy.load_file(path)
    try:
        return dict(np.load(path)) if zipfile.is_zipfile(path) else {None: np.load(path)}
    except ValueError:  # a pickle, which is not to be run
        return {None: np.empty(0, object)}


def check_reading():
    count = 0
    for path in map(pathlib.Path, files):
        for name, want in arrays(path).items():
            try:
                check(load(get(path, "...", ".npy", name)), want, (path, name))
                count += 1
            except subprocess.CalledProcessError as e:
                assert want.dtype.hasobject and "not supported" in e.stderr, e.stderr
                print(e.stderr, end="")
    print(f"nd read {count} arrays in {len(files)} files as Python does")


with scratch:
    check_writing()
    check_reading()
