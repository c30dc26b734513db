"""Runs the Python cells of ../translation.md and records their answers in translation.json.
Run it in this folder, with numpy, torch, onnx, einops and array-api-strict installed."""

import json
from pathlib import Path

import array_api_strict as xp
import einops
import numpy as np
import onnx
import torch
from onnx.reference import ReferenceEvaluator


def arrays():
    m = np.array([[5, 0, 7, 2], [9, 4, 11, 6], [1, 8, 3, 10]])
    values = dict(
        v=np.arange(5), m=m, t=np.arange(24).reshape(2, 3, 4), mask=m > 5,
        rows=[2, 0], labels=[3, 0, 1], idx=[[3, 0], [1, 2], [0, 1]], pts=[[0, 1], [2, 3]],
        keep=[True, False, True], cols=[True, False, False, True],
        dup=[1, 1], same=[[0, 0], [1, 1], [2, 2]],
        p=[100, 101], w=np.arange(100, 108).reshape(2, 4), u=np.arange(100, 106).reshape(3, 2),
    )
    return {name: np.array(value) for name, value in values.items()}


class Sequence(list):
    """An ONNX sequence, as opposed to a list that spells a tensor."""


def operator(name):
    """Returns a function that runs one ONNX node on ONNX's reference evaluator."""

    def run(*inputs, **attributes):
        feeds = {f"x{i}": x if isinstance(x, Sequence) else np.asarray(x) for i, x in enumerate(inputs)}
        count = {"TopK": 2, "Split": 2}.get(name, 1)
        node = onnx.helper.make_node(name, list(feeds), [f"y{i}" for i in range(count)], **attributes)
        outputs = ReferenceEvaluator(node).run(None, feeds)
        if count > 1:
            return outputs
        return Sequence(outputs[0]) if isinstance(outputs[0], list) else outputs[0]

    return run


def scope(system):
    if system == "NumPy":
        return {"np": np, **arrays()}
    if system == "Array API":
        return {"xp": xp, **{name: xp.asarray(a) for name, a in arrays().items()}}
    if system == "einops":
        return {"rearrange": einops.rearrange, "repeat": einops.repeat, **arrays()}
    if system == "PyTorch":
        return {"torch": torch, "F": torch.nn.functional, **{name: torch.from_numpy(a) for name, a in arrays().items()}}
    operators = {schema.name: operator(schema.name) for schema in onnx.defs.get_all_schemas()}
    return {**operators, "BOOL": onnx.TensorProto.BOOL, "INT64": onnx.TensorProto.INT64, **arrays()}


def answer(system, code):
    """Returns the value of an expression, or m after a statement or a call that returns nothing."""
    names = scope(system)
    try:
        value = eval(code, names)
    except SyntaxError:
        value = exec(code, names)
    if value is None:
        value = names["m"]
    parts = value if isinstance(value, (list, tuple)) else [value]
    return "; ".join(" ".join(str(np.from_dlpack(part) if system == "Array API" else np.asarray(part)).split()).replace("[ ", "[") for part in parts)


systems = {"NumPy": np, "PyTorch": torch, "ONNX": onnx, "einops": einops, "Array API": xp}
answers = {system: {} for system in systems}
header = []
for line in Path("../translation.md").read_text().splitlines():
    cells = [cell.strip() for cell in line.split("|")[1:-1]]
    if not cells or not header:
        header = cells
    for system, cell in zip(header, cells):
        if system in answers and cell.startswith("`"):
            answers[system][cell.strip("`")] = answer(system, cell.strip("`"))

versions = {system: module.__version__ for system, module in systems.items()}
Path("translation.json").write_text(json.dumps({"versions": versions, "answers": answers}, indent=1) + "\n")
