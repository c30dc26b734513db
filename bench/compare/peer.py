"""One Python peer of bench/compare: `peer.py LIBRARY THREADS`.

It speaks the protocol of bench/internal/peer. For each job it tries every
spelling, and checks each against the answer it was sent.

A spelling is Python over these names:
  the job's inputs, which are tensors for PyTorch, arrays on the device for JAX, and otherwise NumPy arrays
  out, out2...  room for the results      shape, dtype  those of the first
  axis, k       the Spec's Axis and Count     threads  1 or 2
  np, and the library: torch and F, jax, jnp and lax, cv2, Image, pl, pa and pc, numba, or ort and onnx_call
  the functions of bench/internal/work/python/shared.py
It leaves its results in out and out2, or else calls them r (a tuple, for several).
If it has a line "# ---", what comes before runs once and is not timed.
A spelling for JAX that has no such line defines a function f of some of the inputs: see jax_spellings.
"""

import contextlib
import importlib
import json
import math
import os
import re
import sys
import textwrap
import time
import timeit

import numpy as np

np.seterr(over="ignore")  # as in the sigmoid of a very negative number
LIBRARY, THREADS = sys.argv[1], int(sys.argv[2])
IMPORTS = {
    "NumPy": {"np": "numpy"},
    "PyTorch": {"torch": "torch", "F": "torch.nn.functional"},
    "JAX": {"jax": "jax", "jnp": "jax.numpy", "lax": "jax.lax"},
    "Pillow": {"Image": "PIL.Image"},
    "OpenCV": {"cv2": "cv2"},
    "Polars": {"pl": "polars"},
    "Arrow": {"pa": "pyarrow", "pc": "pyarrow.compute"},
    "Numba": {"numba": "numba"},
    "ONNX Runtime": {"ort": "onnxruntime"},
}
if LIBRARY == "JAX" and THREADS == 1 and hasattr(os, "sched_setaffinity"):  # it starts a thread for each core that it may use
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
MODULES = {name: importlib.import_module(module) for name, module in IMPORTS[LIBRARY].items()}
torch, jax = MODULES.get("torch"), MODULES.get("jax")
if jax:  # to run a call on the caller's thread is faster, since we wait for each
    jax.config.update("jax_cpu_enable_async_dispatch", False)
if torch:
    torch.set_num_threads(THREADS)
if LIBRARY == "OpenCV":
    MODULES["cv2"].setNumThreads(THREADS)

globals().update(MODULES)  # for the functions of shared.py
COMMON = dict(globals(), threads=THREADS)

# NumPy lacks these types, so their bits travel as integers.
STORED_AS = {"bfloat16": "uint16", "float8_e4m3fn": "uint8", "float8_e5m2": "uint8"}


def empty(shape, dtype):
    """An array with NumPy's huge pages and PyTorch's 64-byte alignment."""
    dtype = STORED_AS.get(dtype, dtype)
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64:][:size].view(dtype).reshape(shape)


def as_bytes(array):
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def own_form(array, operand):
    """An operand as the library takes it, after its transposition and cut."""
    array = array.transpose(operand["Axes"]) if operand["Axes"] else array
    array = eval(f"array[{operand['Cut'] or '...'}]")
    return torch.from_numpy(array).view(getattr(torch, operand["Type"])) if torch else array


def as_numpy(result):
    if torch and torch.is_tensor(result) and str(result.dtype).removeprefix("torch.") in STORED_AS:
        return result.float().numpy()
    return np.asarray(result)


def jax_spellings(spelling, result_bytes):
    """Compiles f beforehand and waits for its results. Large ones are also tried in the memory of the last call's."""
    if "\n# ---\n" in spelling:
        return [spelling]
    arguments = re.search(r"^def f\((.*)\):", spelling, re.M)[1]
    setup = spelling + f"\nlast = [jax.eval_shape(f, {arguments})]; several = isinstance(last[0], tuple)\n"
    wait = "; (r[-1] if several else r).block_until_ready()"
    allocating = f"run = jax.jit(f); run({arguments})\n# ---\nr = run({arguments})"
    reusing = f"""run = jax.jit(lambda room, *inputs: f(*inputs), donate_argnums=0, keep_unused=True)
last[0] = run(jax.tree.map(lambda like: jax.device_put(np.zeros(like.shape, like.dtype)).copy(), last[0]), {arguments})
# ---
r = last[0] = run(last[0], {arguments})"""
    return [setup + code + wait for code in ([allocating, reusing] if result_bytes >= 1 << 16 else [allocating])]


class Operation:
    """A job whose spellings come with it."""

    def __init__(self, load, arrays, want):
        self.load, self.codes = load, load["Spellings"]
        self.want = [as_numpy(own_form(array, operand)) for array, operand in zip(want, load["Want"])]
        self.names = {o["Name"]: own_form(arrays[o["Name"]], o) for o in load["Operands"]}
        self.outs = ["out", "out2", "out3"][:len(want)]
        if jax:  # it narrows 64-bit integers unless the job needs doubles
            jax.config.update("jax_enable_x64", any(o["Type"] == "float64" for o in load["Operands"]))
            self.names = jax.block_until_ready(jax.device_put(self.names))
            self.codes = [code for spelling in self.codes for code in jax_spellings(spelling, sum(w.nbytes for w in want))]
        for name, operand in zip(self.outs, load["Want"]):
            self.names[name] = own_form(empty(operand["Shape"], operand["Type"]), operand)
        self.names.update(axis=load["Spec"]["Axis"], k=load["Spec"]["Count"],
                          shape=tuple(load["Result"]), dtype=self.names["out"].dtype)
        self.target = arrays.get(load["Target"])

    def is_right(self, scope):
        results = scope.get("r", tuple(scope[name] for name in ([self.load["Target"]] if self.load["Target"] else self.outs)))
        results = [as_numpy(r) for r in (results if isinstance(results, tuple) else [results])]
        return len(results) == len(self.want) and all(map(self.agrees, results, self.want))

    def agrees(self, got, want):
        if got.size != want.size or got.squeeze().shape != want.squeeze().shape:
            return False
        got, error, distance = got.reshape(want.shape), self.load["Error"], self.load["Distance"]
        near = np.isclose(got, want, error, error + distance, equal_nan=True) if error or distance or want.dtype.kind == "f" else got == want
        return near.size - np.count_nonzero(near) <= self.load["Outliers"]


class Selection:
    """A job of one of the indexing families."""

    def __init__(self, load, arrays, want):
        self.job, self.want, self.buffer = Indexing(load), want[0], arrays["a"]
        self.names = dict(indexing_names(self.job, arrays), buffer=self.buffer)
        self.codes = load["Spellings"] or indexing_spellings(self.job)
        self.target = self.buffer if self.job.Verb != "get" else None
        self.outs = [name for name in ("out", "pos") if name in self.names]

    def is_right(self, scope):
        return np.array_equal(indexing_answer(self.job, scope, self.buffer), self.want)


def repeat(timer, seconds):
    """Runs timer at least once and for at least this long; returns calls and seconds."""
    calls, elapsed = 0, 0.0
    while not calls or elapsed < seconds:
        batch = calls // 4 + 1
        elapsed += timer.timeit(batch)
        calls += batch
    return calls, elapsed


def turn(timer, seconds):
    """Mirrors timing.Of: a quarter of the time warms up, unless one call outlasts the turn."""
    calls, elapsed = repeat(timer, seconds / 4)
    if elapsed < max(seconds, 0.01):
        calls, elapsed = repeat(timer, seconds * 3 / 4)
    return elapsed / calls


def allocates(code):
    return re.search(r"\br = ", code) is not None


def prepare(job, spelling):
    """Runs a spelling once from dirty outputs. Returns a report on it, and its timer if it ran."""
    setup, _, code = textwrap.dedent(spelling).strip().rpartition("\n# ---\n")
    report, names = {"Code": "; ".join(code.splitlines()), "Allocates": allocates(code)}, dict(COMMON, **job.names)
    for name in job.outs:
        (names[name].view(-1).view(torch.uint8).numpy() if torch else as_bytes(names[name])).fill(0xA5)
    before = None if job.target is None else job.target.copy()
    try:
        exec(setup, names)
        scope = dict(names)
        start = time.perf_counter()
        exec(code, scope)
        report.update(Seconds=time.perf_counter() - start, Wrong=not job.is_right(scope))
    except Exception as e:  # each library has errors of its own
        return dict(report, Refused=f"{type(e).__name__}: {e}".splitlines()[0]), None
    finally:
        if before is not None:
            job.target[...] = before
    # The code is timed inline, with its names as locals, and frees its result at once.
    local = "; ".join(f"{name} = names['{name}']" for name in names if re.search(rf"\b{name}\b", code))
    return report, timeit.Timer(code + ("\ndel r" if report["Allocates"] else ""), local, globals={"names": names})


def rank(reports, timers, seconds):
    """Times the spellings that work, in three rounds that each drop the clearly slower."""
    alive = [k for k, r in enumerate(reports) if r.get("Wrong") is False]
    for margin, slack in (4, 0.01 if LIBRARY not in ("Numba", "JAX") else math.inf), (2, 0), (1.3, 0):  # a first call may pay for page faults, or to compile
        best = {kind: min((reports[k]["Seconds"] for k in alive if reports[k]["Allocates"] == kind), default=0) for kind in (False, True)}
        alive = [k for k in alive if reports[k]["Seconds"] <= margin * best[reports[k]["Allocates"]] + slack]
        for k in alive:
            reports[k]["Seconds"] = min(reports[k]["Seconds"], turn(timers[k], seconds / 3 / len(alive)))


def load(request, stream):
    def read(operand):
        array = empty(operand["Shape"], operand["Type"])
        stream.readinto(as_bytes(array))
        return array

    sent = request["Load"]
    arrays, want = {o["Name"]: read(o) for o in sent["Operands"]}, [read(o) for o in sent["Want"]]
    job = (Selection if sent["Indexing"] else Operation)(sent, arrays, want)
    reports, timers = map(list, zip(*(prepare(job, code) for code in job.codes)))
    rank(reports, timers, request["Seconds"])
    return reports, timers


def serve():
    def send(**reply):
        print(json.dumps(reply), flush=True)

    send(Version=next(iter(MODULES.values())).__version__)
    timers = []
    while line := sys.stdin.buffer.readline():
        request = json.loads(line)
        if "Load" in request:
            timers.clear()  # frees the last job first
            reports, timers = load(request, sys.stdin.buffer)
            send(Spellings=reports)
        else:
            send(Seconds=turn(timers[request["Spelling"]], request["Seconds"]))


with torch.inference_mode() if torch else contextlib.nullcontext():
    serve()
