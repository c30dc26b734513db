"""Writes jpegs.npz: small JPEGs with hard coloured edges, each beside the pixels that Pillow reads from it.

Needs NumPy, Pillow and libjpeg-turbo's cjpeg, since Pillow cannot write every subsampling ratio.
Recorded with Pillow 12.3.0 on libjpeg-turbo 3.2.0.
"""

import io
import pathlib
import subprocess

import numpy as np
from PIL import Image

CASES = {  # name: (cjpeg's sampling factors, height, width)
    "444": ("1x1", 13, 37),
    "422": ("2x1", 13, 37),
    "420": ("2x2", 19, 37),
    "440": ("1x2", 19, 37),
    "411": ("4x1", 13, 37),
    "410": ("4x2", 13, 37),
    "420 even": ("2x2", 6, 10),
    "420 narrow": ("2x2", 9, 4),
}


def patches(height, width):
    """Squares of 3 pixels in saturated colours, so that edges fall both within and between samples."""
    colours = np.random.default_rng(0).integers(0, 2, (height // 3 + 1, width // 3 + 1, 3), np.uint8) * 255
    return colours.repeat(3, 0).repeat(3, 1)[:height, :width]


arrays = {}
for name, (factors, height, width) in CASES.items():
    ppm = io.BytesIO()
    Image.fromarray(patches(height, width)).save(ppm, "PPM")
    command = ["cjpeg", "-quality", "90", "-optimize", "-sample", factors]
    jpeg = subprocess.run(command, input=ppm.getvalue(), capture_output=True, check=True).stdout
    arrays[name + " file"] = np.frombuffer(jpeg, np.uint8)
    arrays[name + " pixels"] = np.asarray(Image.open(io.BytesIO(jpeg)))
np.savez_compressed(pathlib.Path(__file__).with_name("jpegs.npz"), **arrays)
