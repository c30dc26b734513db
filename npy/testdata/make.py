"""Writes the fixtures in this folder with NumPy: python npy/testdata/make.py"""

import io
import pathlib
import zipfile

import numpy as np

here = pathlib.Path(__file__).parent
TYPES = """bool int8 int16 int32 int64 uint8 uint16 uint32 uint64
float16 float32 float64 complex64 complex128""".split()


def sample(dtype):
    """Shape (2, 3, 4); element i is 5i + 1, with -i as its imaginary part, or i % 3 == 0."""
    i = np.arange(24).reshape(2, 3, 4)
    values = {"b": i % 3 == 0, "c": 5 * i + 1 - 1j * i}
    return values.get(np.dtype(dtype).kind, 5 * i + 1).astype(dtype)


def encoded(a, version=None):
    out = io.BytesIO()
    np.lib.format.write_array(out, a, version=version)
    return out.getvalue()


# One .npy file for each type and form, kept in a zip only to have fewer files.
with zipfile.ZipFile(here / "forms.zip", "w") as z:
    for name in TYPES:
        a = sample(name)
        big = a.astype(a.dtype.newbyteorder(">"))
        forms = {
            "plain": encoded(a),
            "fortran": encoded(np.asfortranarray(a)),
            "scalar": encoded(a[0, 0, 0, ...]),
            "empty": encoded(a[:, :0]),
            "big": encoded(big),
            "big-fortran": encoded(np.asfortranarray(big)),
            "v2": encoded(a, (2, 0)),
            "v3": encoded(a, (3, 0)),
        }
        for form, data in forms.items():
            z.writestr(zipfile.ZipInfo(f"{name}/{form}.npy"), data, zipfile.ZIP_DEFLATED)

arrays = {
    "a": sample("float32"),
    "fortran": np.asfortranarray(sample("int64")),
    "../odd name é": sample("uint16"),
    "object": np.array([1, "a", None], dtype=object),
    "structured": np.zeros(2, dtype=[("a]'", "<i4"), ("b", "<f4", (2,))]),
    "string": np.array(["abc"]),
    "datetime": np.array(["2020-01-01"], dtype="M8[D]"),
}
np.savez(here / "stored.npz", **arrays)
np.savez_compressed(here / "deflated.npz", **arrays)

# Lowering the threshold gives a small archive the zip64 directory of a huge one.
zipfile.ZIP64_LIMIT = 0
np.savez(here / "zip64.npz", **arrays)
