"""Times NumPy for main.go: reads "VERB PATH", and answers with the seconds."""

import os
import sys
import time

import numpy as np


def replace(path, write):
    """Does what npy.Save does: writes a new file, waits for the disk, and renames it."""
    with open(path + ".tmp", "wb") as f:
        write(f)
        f.flush()
        os.fsync(f.fileno())
    os.replace(path + ".tmp", path)


def append(f, rows):
    np.lib.format.write_array_header_1_0(f, np.lib.format.header_data_from_array_1_0(a))
    for start in range(0, len(a), rows):
        f.write(a[start : start + rows].data)


SAVES = {
    "save": lambda f: np.save(f, a),
    "append-1": lambda f: append(f, 1),
    "append-256": lambda f: append(f, 256),
}
LOADS = {
    "load": np.load,
    "strings": np.load,
    "strings-list": lambda path: np.load(path).tolist(),
    "as-float32": lambda path: np.load(path, mmap_mode="r").astype(np.float32),
    "as-int32": lambda path: np.load(path, mmap_mode="r").astype(np.int32),
}

print(np.__version__, flush=True)
a = None
for line in sys.stdin:
    verb, path = line.rstrip("\n").split(" ", 1)
    if verb in LOADS:
        a = None
    start = time.perf_counter()
    if verb in LOADS:
        a = LOADS[verb](path)
    else:
        replace(path, SAVES[verb])
    print(time.perf_counter() - start, flush=True)
