"""Records PyTorch's answers for the 8-bit floats in float8.json. Run it in this folder."""
import json

import torch


def record(dtype):
    values = torch.arange(256, dtype=torch.uint8).view(dtype).float()
    # Rounding changes its answer only at a midpoint, so try each with the float32 on either side.
    finite = values[:128][values[:128].isfinite()]
    beyond = 2 * finite[-1:] - finite[-2:-1]
    steps = torch.cat([finite, beyond])
    far = torch.tensor([1e-45, 1e-38, 1e-20, 1e6, 1e20, 3e38, float("inf")])
    points = torch.cat([steps, (steps[:-1] + steps[1:]) / 2, far]).view(torch.int32)
    inputs = torch.cat([points - 1, points, points + 1, torch.tensor([0x7FC00000], dtype=torch.int32)])
    inputs = torch.cat([inputs, inputs ^ -(1 << 31)])
    return {
        "Values": values.view(torch.uint32).tolist(),
        "Inputs": inputs.view(torch.uint32).tolist(),
        "Rounded": inputs.view(torch.float32).to(dtype).view(torch.uint8).tolist(),
    }


with open("float8.json", "w") as f:
    json.dump({"E4M3": record(torch.float8_e4m3fn), "E5M2": record(torch.float8_e5m2)}, f, separators=(",", ":"))
