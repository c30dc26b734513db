"""What the spellings of several rows use. It runs as one program with bench/compare/peer.py."""


def blends(n, m):
    """For a linear resize from n to m: the first of the two elements that each new one blends, and the share of the second."""
    at = ((np.arange(m) + 0.5) * n / m - 0.5).clip(0)
    first = np.minimum(at.astype(np.int32), n - 2)
    return first, np.minimum(at - first, 1).astype(np.float32)


def linear(x, axis, m):
    """A linear resize of one axis for JAX, whose own multiplies by a dense matrix."""
    first, share = blends(x.shape[axis], m)
    share = share.reshape((-1,) + (1,) * (x.ndim - 1 - axis))
    return x.take(first, axis, mode='clip') * (1 - share) + x.take(first + 1, axis, mode='clip') * share


def to_bytes(x):
    return jnp.rint(x).clip(0, 255).astype(jnp.uint8)


def interpolate(photo, size, mode, **options):
    """PyTorch's resize of (height, width, 3) bytes. It is fastest on them as they lie, and gives a (3, height, width) view."""
    return F.interpolate(photo[None].permute(0, 3, 1, 2), size, mode=mode, **options)[0]


def jax_warp(x, m, height, width):
    """Samples a photo at positions that are inside it."""
    column, row = (c[0] * jnp.arange(width) + c[1] * jnp.arange(height)[:, None] + c[2] for c in m)
    i, j, down, across = row.astype(jnp.int32), column.astype(jnp.int32), (row % 1)[..., None], (column % 1)[..., None]
    upper, lower = (x[at, j] * (1 - across) + x[at, j + 1] * across for at in (i, i + 1))
    return upper * (1 - down) + lower * down


def torch_warp(x, m, height, width):
    """Returns what samples a photo, which it is given as floats, into planes."""
    planes = x[None].permute(0, 3, 1, 2).float()
    places = torch.stack((*torch.meshgrid(torch.arange(width), torch.arange(height), indexing='xy'), torch.ones(height, width)), 2)
    scale = torch.tensor([2 / (x.shape[1] - 1), 2 / (x.shape[0] - 1)])
    return lambda: F.grid_sample(planes, (places @ (m.T * scale)).sub_(1)[None], align_corners=True)[0]


def pillow_warp(photo, m, height, width):
    """Pillow puts a pixel's centre at a half."""
    (a, b, c), (d, e, f) = m.tolist()
    return photo.transform((width, height), Image.AFFINE, (a, b, c + (1 - a - b) / 2, d, e, f + (1 - d - e) / 2), Image.BILINEAR)


def suppress(found):
    """The positions of the detections, best first, that overlap no better one of their class by over 0.45."""
    order, kept = (-found[:, 4]).argsort(), []
    left, top, right, bottom = (found[order, :4] + 4096 * found[order, 5:6]).T.copy()
    area, alive = (right - left) * (bottom - top), np.ones(len(order), bool)
    both = (np.minimum.outer(right, right) - np.maximum.outer(left, left)).clip(0)
    both *= (np.minimum.outer(bottom, bottom) - np.maximum.outer(top, top)).clip(0)
    apart = both * np.float32(1.45 / 0.45) <= np.add.outer(area, area)
    for i in range(len(order)):
        if alive[i]:
            kept.append(i)
            alive &= apart[i]
    return order[kept]


def detections(x, best):
    """A row for each column of a detector's output whose best score is over 0.25."""
    i = (best > 0.25).nonzero()[0]
    f = x.take(i, 1)
    half = f[2:4] / 2
    return np.concatenate((f[:2] - half, f[:2] + half, best[None, i], f[4:84].argmax(0)[None], f[84:]), dtype=np.float32).T


def rescaled(kept, margin):
    kept[:, :4] -= margin
    kept[:, :4] *= 1500 / 640
    return kept


def runs(label, score):
    """The first word, the end and the label of each run of a label other than 0, and its mean score."""
    first = np.flatnonzero(np.concatenate(([True], label[1:] != label[:-1])))
    end, named = np.append(first[1:], len(label)), label[first] != 0
    return np.array((first, end, label[first])).T[named], (np.add.reduceat(score, first) / (end - first))[named]


def turns(active):
    """The speaker and the frame of each start of speech, and of each end."""
    change = np.diff(active.view(np.int8), prepend=np.int8(0), append=np.int8(0))
    return tuple(np.stack(np.divmod(np.flatnonzero(change == step), change.shape[1]), 1) for step in (1, -1))
