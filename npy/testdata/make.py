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
zipfile.ZIP64_LIMIT = (1 << 31) - 1

# Arrays that are not plain numbers, and the other ways to pack a member.
words = np.array([["cat", ""], ["a\0b", "=é😀"]])
point = [("x", ">f4"), ("y", "<i2")]
record = np.dtype([("id", "u1"), (("a title", "größe"), "<f8"), ("name", "<U4"), ("pose", point, (2,)), ("day", "M8[D]")])
records = np.array([(i, i + 2.5, "abcd"[:i], [(i, -i), (10 * i, 7)], i) for i in range(6)], record).reshape(2, 3)
kinds = {
    "words": words,
    "big words": np.asfortranarray(words.astype(">U3")),
    "bytes": np.array([b"csr", b"\xff\0z", b""]),
    "dates": np.array(["2020-01-01", "1969-12-31", "NaT"], ">M8[D]"),
    "periods": np.array([3, "NaT"], "m8[25s]"),
    "records": records,
    "fortran records": np.asfortranarray(records),
    "aligned": np.array([(1, 2.5, "+1"), (2, np.inf, 'a"b')], np.dtype([("i", "u1"), ("名", "f8"), ("s", "S3")], align=True)),
    "with objects": np.zeros(1, [("a", "i4"), ("b", "O")]),
    "void": np.array([0x3F80, 0x4000, 0x4040], "<u2").view("V2"),
    "long double": np.zeros(3, np.longdouble),
}
with zipfile.ZipFile(here / "kinds.npz", "w") as z:
    for name, a in kinds.items():
        z.writestr(zipfile.ZipInfo(name + ".npy"), encoded(a))
    plain = encoded(sample("int16"))
    z.writestr(zipfile.ZipInfo("bzip2.npy"), plain, zipfile.ZIP_BZIP2)
    z.writestr(zipfile.ZipInfo("lzma.npy"), plain, zipfile.ZIP_LZMA)
    z.writestr(zipfile.ZipInfo("padded.npy"), plain + bytes(8))
    z.writestr(zipfile.ZipInfo("notes.txt"), "not an array", zipfile.ZIP_DEFLATED)
