"""Times NumPy for main.go: reads "load PATH" or "save PATH", and answers with the seconds."""

import sys
import time

import numpy as np

print(np.__version__, flush=True)
a = None
for line in sys.stdin:
    verb, path = line.rstrip("\n").split(" ", 1)
    if verb == "load":
        a = None
    start = time.perf_counter()
    if verb == "load":
        a = np.load(path)
    else:
        np.save(path, a)
    print(time.perf_counter() - start, flush=True)
