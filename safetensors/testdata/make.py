"""Writes the fixture in this folder with safetensors and PyTorch: python safetensors/testdata/make.py"""

import pathlib

import torch
from safetensors.torch import save_file

TYPES = """bool int8 int16 int32 int64 uint8 uint16 uint32 uint64
float16 bfloat16 float32 float64 complex64 float8_e4m3fn""".split()


def sample(dtype):
    """Shape (2, 3, 4); element i is 5i + 1, with -i as its imaginary part, or i % 3 == 0."""
    i = torch.arange(24).reshape(2, 3, 4)
    values = {torch.bool: i % 3 == 0, torch.complex64: 5 * i + 1 - 1j * i}
    return values.get(dtype, 5 * i + 1).to(dtype)


tensors = {}
for name in TYPES:
    a = sample(getattr(torch, name))
    tensors |= {f"{name}/plain": a, f"{name}/scalar": a[0, 0, 0].clone(), f"{name}/empty": a[:, :0].clone()}
save_file(tensors, pathlib.Path(__file__).parent / "types.safetensors", {"format": "pt"})
