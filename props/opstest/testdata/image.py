"""Records how a library resizes and samples: python image.py torch|pillow|opencv."""

import gzip
import json
import sys

import numpy as np

# Old and new sizes: shrinking, enlarging, both, lengths of 1, and factors of 1,000.
SIZES = [
    ((23, 37), (10, 16)), ((7, 11), (16, 25)), ((8, 30), (19, 7)), ((12, 16), (6, 4)),
    ((1, 1), (3, 4)), ((5, 1), (1, 3)), ((9, 10), (1, 1)),
    ((2, 3000), (2, 3)), ((2000, 2), (2, 2)), ((1, 2), (1, 2000)),
]


def images(rng, size):
    """Yields noise, and black strokes on white. One size has three channels."""
    shape = (*size, 3 if size == (12, 16) else 1)
    yield rng.integers(0, 256, shape, dtype=np.uint8)
    yield np.where(rng.random(shape) < 0.3, 0, 255).astype(np.uint8)


def by_torch():
    import torch
    from torch.nn.functional import grid_sample, interpolate

    def planes(image):
        return torch.from_numpy(image).permute(2, 0, 1)[None]

    def resizer(**options):
        return lambda image, size: interpolate(planes(image), size, **options)[0].permute(1, 2, 0).numpy()

    def sample(image, name, rng):
        h, w, _ = image.shape
        ys, xs = (rng.integers(-16, 8 * n + 8, 200) / 8 for n in (h, w))
        grid = torch.tensor(np.stack([2 * xs / (w - 1) - 1, 2 * ys / (h - 1) - 1], -1)[None, None], dtype=torch.float32)
        mode = {"Linear": "bilinear", "Nearest": "nearest"}[name]
        return ys, xs, grid_sample(planes(image).float(), grid, mode, align_corners=True)[0, :, 0].T.numpy()

    resizers = {"Nearest": resizer(mode="nearest-exact"), "NearestFloor": resizer(mode="nearest")}
    for name, mode in ("Linear", "bilinear"), ("Cubic", "bicubic"):
        resizers[name] = resizer(mode=mode)
        resizers[name + ".AlignCorners()"] = resizer(mode=mode, align_corners=True)
        resizers[name + ".Antialias()"] = resizer(mode=mode, antialias=True)
    return torch.__version__, resizers, sample


def by_pillow():
    import PIL
    from PIL import Image

    def resizer(how):
        def resize(image, size):
            channels = [Image.fromarray(image[:, :, c].copy()).resize(size[::-1], how) for c in range(image.shape[2])]
            return np.stack(channels, -1)
        return resize

    filters = {"Nearest": Image.NEAREST, "Linear.Antialias()": Image.BILINEAR, "Cubic.Antialias()": Image.BICUBIC, "Lanczos": Image.LANCZOS}
    return PIL.__version__, {name: resizer(how) for name, how in filters.items()}, None


def by_opencv():
    import cv2

    def resizer(how):
        def resize(image, size):
            if how == cv2.INTER_AREA and (size[0] > image.shape[0] or size[1] > image.shape[1]):
                return None  # it enlarges by another filter
            if how == cv2.INTER_CUBIC and image.dtype == np.uint8:
                return None  # unlike Pillow and PyTorch, it does not saturate between the axes
            return cv2.resize(image, size[::-1], interpolation=how).reshape(*size, -1)
        return resize

    def sample(image, name, _):
        matrix = np.array([[0.875, -0.5, 2.3125], [0.5, 0.875, -3.1875]])
        rows, columns = np.mgrid[:14, :20]
        xs, ys = matrix @ np.stack([columns.ravel(), rows.ravel(), np.ones(rows.size)])
        how = {"Linear": cv2.INTER_LINEAR, "Nearest": cv2.INTER_NEAREST}[name]
        return ys, xs, cv2.warpAffine(image, matrix, (20, 14), flags=how | cv2.WARP_INVERSE_MAP)

    filters = {"NearestFloor": cv2.INTER_NEAREST, "Linear": cv2.INTER_LINEAR, "Cubic": cv2.INTER_CUBIC, "Area": cv2.INTER_AREA}
    return cv2.__version__, {name: resizer(how) for name, how in filters.items()}, sample


def numbers(array):
    return [int(x) if x == int(x) else x for x in np.round(array.astype(float).ravel(), 2).tolist()]


def main(library):
    version, resizers, sample = {"torch": by_torch, "pillow": by_pillow, "opencv": by_opencv}[library]()
    rng, records = np.random.default_rng(1), []

    def record(image):
        records.append({"Shape": image.shape, "Values": numbers(image), "Answers": []})
        return records[-1]["Answers"]

    for old, new in SIZES:
        for number, image in enumerate(images(rng, old)):
            answers = record(image)
            for name, resize in resizers.items():
                for typed in [image, image.astype(np.float32)][: 2 - number]:
                    if (want := resize(typed, new)) is not None:
                        answers.append({"Filter": name, "Bytes": bool(want.dtype == np.uint8), "Shape": want.shape, "Values": numbers(want)})
    for image in images(rng, (9, 17)) if sample else []:
        answers = record(image)
        for name in "Linear", "Nearest":
            ys, xs, want = sample(image, name, rng)
            answers.append({"Filter": name, "Bytes": bool(want.dtype == np.uint8), "At": [ys.tolist(), xs.tolist()], "Values": numbers(want)})
    with gzip.GzipFile(f"image_{library}.json.gz", "wb", mtime=0) as file:
        file.write(json.dumps({"Version": version, "Images": records}, separators=(",", ":")).encode())


main(sys.argv[1])
