"""The jobs in Python. Each cell is one spelling: bench/compare/peer.py says how it is run."""

# %% normalise: NumPy
r = (x[16:240, 59:283].transpose(2, 0, 1).astype(np.float32, order='C') / 255 - mean) / std

# %% normalise: NumPy
scale, shift = 1 / (255 * std), -mean / std
# ---
np.multiply(x[16:240, 59:283].transpose(2, 0, 1), scale, out=out); out += shift

# %% normalise: NumPy
scale, shift = 1 / (255 * std), -mean / std
# ---
np.copyto(out, x[16:240, 59:283].transpose(2, 0, 1)); out *= scale; out += shift

# %% normalise: PyTorch
r = x[16:240, 59:283].permute(2, 0, 1).contiguous().float().div_(255).sub_(mean).div_(std)

# %% normalise: PyTorch
scale, shift = 1 / (255 * std), -mean / std
# ---
out.copy_(x[16:240, 59:283].permute(2, 0, 1)).mul_(scale).add_(shift)

# %% normalise: JAX
def f(x, mean, std):
    return x[16:240, 59:283].transpose(2, 0, 1) * (1 / (255 * std)) - mean / std

# %% classify: NumPy
p, rows = np.empty_like(x), np.arange(32)[:, None]
# ---
np.subtract(x, x.max(1, keepdims=True), out=p); np.exp(p, out=p); p /= p.sum(1, keepdims=True)
i = p.argpartition(-5)[:, -5:]; i = i[rows, (-p[rows, i]).argsort()]; r = p[rows, i], i

# %% classify: NumPy
p, rows = np.empty_like(x), np.arange(32)
# ---
np.subtract(x, x.max(1, keepdims=True), out=p); np.exp(p, out=p); p /= p.sum(1, keepdims=True)
for j in range(5):
    out2[:, j] = i = p.argmax(1); out[:, j] = p[rows, i]; p[rows, i] = 0

# %% classify: PyTorch
r = tuple(x.softmax(1).topk(5))

# %% classify: JAX
def f(x):
    return tuple(lax.top_k(jax.nn.softmax(x), 5))

# %% pool: NumPy
w = m.astype(np.float32); r = (x * w[..., None]).sum(1) / w.sum(1)[:, None]

# %% pool: NumPy
w = m.astype(np.float32); np.einsum('bt,btc->bc', w, x, out=out); out /= w.sum(1)[:, None]

# %% pool: NumPy
w = m.astype(np.float32); np.matmul(w[:, None], x, out=out[:, None]); out /= w.sum(1)[:, None]

# %% pool: PyTorch
w = m.float(); r = (x * w[..., None]).sum(1) / w.sum(1, True)

# %% pool: PyTorch
w = m.float(); torch.bmm(w[:, None], x, out=out[:, None]); out.div_(w.sum(1, True))

# %% pool: JAX
def f(x, m):
    w = m.astype(x.dtype)
    return jnp.einsum('bt,btc->bc', w, x) / w.sum(1)[:, None]

# %% pool: JAX
def f(x, m):
    w = m.astype(x.dtype)[..., None]
    return (x * w).sum(1) / w.sum(1)

# %% top-k filter: NumPy
r = np.where(x < np.partition(x, -50)[:, -50, None], -np.inf, x)

# %% top-k filter: NumPy
np.copyto(out, x); out.partition(-50); keep = np.flatnonzero(x >= out[:, -50, None])
out.fill(-np.inf); out.ravel()[keep] = x.ravel()[keep]

# %% top-k filter: PyTorch
r = x.masked_fill(x < x.topk(50).values[:, -1:], -torch.inf)

# %% top-k filter: PyTorch
low = torch.tensor(-torch.inf)
# ---
torch.where(x < x.topk(50).values[:, -1:], low, x, out=out)

# %% top-k filter: PyTorch
v, i = x.topk(50, sorted=False); out.fill_(-torch.inf).scatter_(1, i, v)

# %% top-k filter: JAX
def f(x):  # a slice of top_k's result would turn it into a sort
    return jnp.where(x < lax.top_k(x, 50)[0].min(1, keepdims=True), -jnp.inf, x)

# %% min-p: NumPy
np.subtract(x, x.max(1, keepdims=True), out=out); np.exp(out, out=out); out /= out.sum(1, keepdims=True)
keep = np.flatnonzero(out >= 0.05 * out.max(1, keepdims=True)); out.fill(-np.inf); out.ravel()[keep] = x.ravel()[keep]

# %% min-p: PyTorch
p = x.softmax(1); r = x.masked_fill(p < 0.05 * p.amax(1, True), -torch.inf)

# %% min-p: PyTorch
low = torch.tensor(-torch.inf)
# ---
torch.softmax(x, 1, out=out); torch.where(out < 0.05 * out.amax(1, True), low, x, out=out)

# %% min-p: PyTorch
torch.softmax(x, 1, out=out); out.sub_(0.05 * out.amax(1, True)).mul_(torch.inf); torch.minimum(out, x, out=out)

# %% min-p: JAX
def f(x):
    p = jax.nn.softmax(x)
    return jnp.where(p < 0.05 * p.max(1, keepdims=True), -jnp.inf, x)

# %% top-p: NumPy
s, e = np.empty_like(x), np.empty_like(x)
# ---
np.copyto(s, x); s.sort(); np.subtract(s, s[:, -1:], out=e); np.exp(e, out=e); np.cumsum(e, 1, out=e)
least = np.array([row[np.searchsorted(c, 0.1 * c[-1], 'right')] for row, c in zip(s, e)])
keep = np.flatnonzero(x >= least[:, None]); out.fill(-np.inf); out.ravel()[keep] = x.ravel()[keep]

# %% top-p: PyTorch
s, i = x.sort(); drop = s.softmax(1).cumsum(1) <= 0.1; r = x.masked_fill(drop.scatter(1, i, drop), -torch.inf)

# %% top-p: JAX
def f(x):
    s = jnp.sort(x, stable=False)
    least = jnp.where(jax.nn.softmax(s).cumsum(1) > 0.1, s, jnp.inf).min(1, keepdims=True)
    return jnp.where(x < least, -jnp.inf, x)

# %% collate: NumPy
sequences = [x[i, :n] for i, n in enumerate(lengths.tolist())]
lower = np.tri(256, dtype=bool)
# ---
L = max(map(len, sequences)); out.fill(0)
for row, s in zip(out, sequences): row[L - len(s):] = s
token = out != 0; np.cumsum(token, 1, out=out2); out2 -= 1; np.maximum(out2, 0, out=out2)
np.logical_and(token[:, None, None], lower[:L, :L], out=out3)

# %% collate: PyTorch
sequences = [x[i, :n] for i, n in enumerate(lengths.tolist())]
lower = torch.ones(256, 256, dtype=torch.uint8).tril()
# ---
ids = torch.nn.utils.rnn.pad_sequence(sequences, True, 0, 'left'); token = ids != 0; L = ids.shape[1]
torch.bitwise_and(token.view(torch.uint8)[:, None, None], lower[:L, :L], out=out3.view(torch.uint8))
r = ids, token.cumsum(1).sub_(1).clamp_(min=0), out3

# %% collate: JAX
def f(x, lengths):
    at = jnp.arange(shape[1])
    place = at - (shape[1] - lengths[:, None])
    ids = jnp.where(place >= 0, jnp.take_along_axis(x, place.clip(0), 1, mode='promise_in_bounds'), 0)
    token = ids != 0
    return ids, (token.cumsum(1) - 1).clip(0), token[:, None, None] & (at <= at[:, None])

# %% spans: NumPy
q = np.zeros(384 + 14, np.float32); following = np.lib.stride_tricks.sliding_window_view(q, 15)
# ---
p = np.exp(s - s.max()); p /= p.sum(); v = np.exp(e - e.max(), out=q[:384]); v /= v.sum()
v = (p[:, None] * following).ravel(); i = v.argpartition(-5)[-5:]; i = i[v[i].argsort()[::-1]]
v.take(i, out=out); np.divmod(i, 15, out2[:, 0], out2[:, 1])

# %% spans: PyTorch
v, i = (s.softmax(0)[:, None] * torch.nn.functional.pad(e.softmax(0), (0, 14)).unfold(0, 15, 1)).view(-1).topk(5)
r = v, torch.stack((i // 15, i % 15), 1)

# %% spans: JAX
def f(s, e):
    q = jnp.pad(jax.nn.softmax(e), (0, 14))
    v, i = lax.top_k((jax.nn.softmax(s)[:, None] * jnp.stack([q[d:d + 384] for d in range(15)], 1)).ravel(), 5)
    return v, jnp.stack(jnp.divmod(i, 15), 1)

# %% frames: NumPy
r = np.lib.stride_tricks.sliding_window_view(np.pad(np.pad(x, (0, 80000)), 200, 'reflect'), 400)[::160] * w

# %% frames: NumPy
p = np.empty(480400, np.float32); v = np.lib.stride_tricks.sliding_window_view(p, 400)[::160]
# ---
p[200:400200] = x; p[400200:] = 0; p[:200] = p[400:200:-1]; p[-200:] = p[-202:-402:-1]; np.multiply(v, w, out=out)

# %% frames: PyTorch
pad = torch.nn.functional.pad
# ---
r = pad(pad(x, (0, 80000))[None], (200, 200), 'reflect')[0].unfold(0, 400, 160) * w

# %% frames: PyTorch
p = torch.empty(480400); v = p.unfold(0, 400, 160)
# ---
p[200:400200] = x; p[400200:] = 0; p[:200] = p[201:401].flip(0); p[-200:] = p[-401:-201].flip(0); torch.mul(v, w, out=out)

# %% frames: JAX
def f(x, w):
    p = jnp.pad(jnp.pad(x, (0, 80000)), 200, 'reflect')
    return jax.vmap(lambda start: lax.dynamic_slice(p, (start,), (400,)))(jnp.arange(3001) * 160) * w

# %% frames: JAX
def f(x, w):
    p = jnp.pad(jnp.pad(x, (0, 80000)), 200, 'reflect').reshape(-1, 80)
    return jnp.concatenate([p[j:j + 6001:2] for j in range(5)], 1) * w

# %% experts: NumPy
p = np.exp(g - g.max(1, keepdims=True)); p /= p.sum(1, keepdims=True); chosen = np.argsort(-p, 1)[:, :2]; out.fill(0)
for expert in range(8):
    rows = (chosen == expert).nonzero()[0]; y = x.take(rows, 0); y *= p[rows, expert, None]; out[rows] += y

# %% experts: PyTorch
w, chosen = g.softmax(1).topk(2); out.zero_()
for expert in range(8):
    rows, slot = torch.where(chosen == expert); out.index_add_(0, rows, x.index_select(0, rows).mul_(w[rows, slot, None]))

# %% experts: PyTorch
y = torch.empty(1024, 1024)
# ---
w, chosen = g.softmax(1).topk(2); order = chosen.view(-1).argsort(stable=True); rows = order >> 1
torch.index_select(x, 0, rows, out=y).mul_(w.view(-1, 1)[order]); out.zero_().index_add_(0, rows, y)

# %% experts: JAX
def f(x, g):
    w, chosen = lax.top_k(jax.nn.softmax(g), 2)
    order = chosen.ravel().argsort()
    return jnp.zeros_like(x).at[order // 2].add(x[order // 2] * w.ravel()[order, None])

# %% windows: NumPy
r = np.roll(x, (-3, -3), (1, 2)).reshape(2, 8, 7, 8, 7, 96).swapaxes(2, 3).reshape(shape)

# %% windows: NumPy
i = np.roll(np.arange(2 * 56 * 56).reshape(2, 56, 56), (-3, -3), (1, 2)).reshape(2, 8, 7, 8, 7).swapaxes(2, 3).ravel()
# ---
x.reshape(-1, 96).take(i, 0, out.reshape(-1, 96), 'clip')

# %% windows: PyTorch
r = x.roll((-3, -3), (1, 2)).view(2, 8, 7, 8, 7, 96).transpose(2, 3).reshape(shape)

# %% windows: PyTorch
i = np.roll(np.arange(2 * 56 * 56).reshape(2, 56, 56), (-3, -3), (1, 2)).reshape(2, 8, 7, 8, 7).swapaxes(2, 3).ravel()
i = torch.from_numpy(i)
# ---
torch.index_select(x.view(-1, 96), 0, i, out=out.view(-1, 96))

# %% windows: JAX
def f(x):
    return jnp.roll(x, (-3, -3), (1, 2)).reshape(2, 8, 7, 8, 7, 96).swapaxes(2, 3).reshape(shape)

# %% windows: JAX
i = np.roll(np.arange(2 * 56 * 56).reshape(2, 56, 56), (-3, -3), (1, 2)).reshape(2, 8, 7, 8, 7).swapaxes(2, 3).ravel()
def f(x):
    return x.reshape(-1, 96).take(i, 0, mode='clip').reshape(shape)

# %% stability: NumPy
r = (x > 1).sum((1, 2), np.int32) / (x > -1).sum((1, 2), np.int32)

# %% stability: NumPy
m = np.empty((256, 256), bool)
# ---
for i, v in enumerate(x): out[i] = np.count_nonzero(np.greater(v, 1, m)) / np.count_nonzero(np.greater(v, -1, m))

# %% stability: PyTorch
r = (x > 1).sum(2, dtype=torch.int16).sum(1) / (x > -1).sum(2, dtype=torch.int16).sum(1)

# %% stability: PyTorch
m = torch.empty_like(x)
# ---
r = torch.gt(x, 1, out=m).sum((1, 2)) / torch.gt(x, -1, out=m).sum((1, 2))

# %% stability: JAX
def f(x):
    return (x > 1).sum((1, 2)) / (x > -1).sum((1, 2))

# %% stability: JAX
def f(x):
    return (x > 1).astype(x.dtype).sum((1, 2)) / (x > -1).astype(x.dtype).sum((1, 2))

# %% boxes: NumPy
c, h = x.any(1), x.any(2)
r = np.stack((c.argmax(1), h.argmax(1), 255 - c[:, ::-1].argmax(1), 255 - h[:, ::-1].argmax(1)), 1)

# %% boxes: NumPy
w = x.view(np.uint64); c, h = np.bitwise_or.reduce(w, 1).view(bool), np.bitwise_or.reduce(w, 2) != 0
r = np.stack((c.argmax(1), h.argmax(1), 255 - c[:, ::-1].argmax(1), 255 - h[:, ::-1].argmax(1)), 1)

# %% boxes: PyTorch
b = x.view(torch.uint8); c, h = b.amax(1), b.amax(2)
r = torch.stack((c.argmax(1), h.argmax(1), 255 - c.flip(1).argmax(1), 255 - h.flip(1).argmax(1)), 1)

# %% boxes: JAX
def f(x):
    c, h = x.any(1), x.any(2)
    return jnp.stack((c.argmax(1), h.argmax(1), 255 - c[:, ::-1].argmax(1), 255 - h[:, ::-1].argmax(1)), 1)

# %% crop masks: NumPy
at = np.arange(160, dtype=np.float32)
# ---
w, h = (at >= b[:, 0:1]) & (at < b[:, 2:3]), (at >= b[:, 1:2]) & (at < b[:, 3:4])
np.multiply(x, w[:, None] & h[:, :, None], out=out)

# %% crop masks: NumPy
out.fill(0)
for i, (left, top, right, bottom) in enumerate(b.astype(int).tolist()): out[i, top:bottom, left:right] = x[i, top:bottom, left:right]

# %% crop masks: PyTorch
at = torch.arange(160.0)
# ---
w, h = (at >= b[:, 0:1]) & (at < b[:, 2:3]), (at >= b[:, 1:2]) & (at < b[:, 3:4])
torch.mul(x, w[:, None].float(), out=out).mul_(h[:, :, None].float())

# %% crop masks: PyTorch
out.zero_()
for i, (left, top, right, bottom) in enumerate(b.int().tolist()): out[i, top:bottom, left:right] = x[i, top:bottom, left:right]

# %% crop masks: JAX
def f(x, b):
    at, (left, top, right, bottom) = jnp.arange(160.0), b.T[:, :, None, None]
    return jnp.where((at >= left) & (at < right) & (at[:, None] >= top) & (at[:, None] < bottom), x, 0)

# %% voxels: NumPy
c = (x * 4).astype(np.int32); _, group, n = np.unique(c[:, 0] << 20 | c[:, 1] << 10 | c[:, 2], return_inverse=True, return_counts=True)
for j in range(3): np.divide(np.bincount(group, x[:, j]), n, out=out[:, j])

# %% voxels: PyTorch
c = (x * 4).int(); _, group, n = (c[:, 0] << 20 | c[:, 1] << 10 | c[:, 2]).unique(return_inverse=True, return_counts=True)
for j in range(3): torch.div(group.bincount(x[:, j]), n, out=out[:, j])

# %% voxels: JAX
def f(x):
    c = (x * 4).astype(jnp.int32)
    _, group, n = jnp.unique(c[:, 0] << 20 | c[:, 1] << 10 | c[:, 2], return_inverse=True, return_counts=True, size=shape[0])
    return jax.ops.segment_sum(x, group, shape[0]) / n[:, None]

# %% layer norm: NumPy
np.subtract(x, x.mean(1, keepdims=True), out=out); out /= np.sqrt(np.vecdot(out, out) / 768 + 1e-5)[:, None]; out *= g; out += b

# %% layer norm: PyTorch
r = torch.nn.functional.layer_norm(x, (768,), g, b)

# %% layer norm: JAX
def f(x, g, b):
    d = x - x.mean(1, keepdims=True)
    return d * lax.rsqrt((d * d).mean(1, keepdims=True) + 1e-5) * g + b

# %% standardise: NumPy
np.subtract(x, np.einsum('ij->j', x) / len(x), out=out); out *= (np.einsum('ij,ij->j', out, out) / len(x)) ** -0.5

# %% standardise: PyTorch
r = (x - x.mean(0)) / x.std(0, correction=0)

# %% standardise: PyTorch
r = torch.nn.functional.batch_norm(x, None, None, training=True, eps=1e-30)

# %% standardise: PyTorch
torch.sub(x, x.mean(0), out=out); out.mul_(out.square().mean(0).rsqrt_())

# %% standardise: JAX
def f(x):
    return (x - x.mean(0)) / x.std(0)

# %% quantise: NumPy
t = np.empty_like(x)
# ---
np.multiply(x, 127 / np.abs(x, out=t).max(1, keepdims=True), out=t); np.copyto(out, np.rint(t, out=t), 'unsafe')

# %% quantise: PyTorch
t = torch.empty_like(x)
# ---
out.copy_(torch.mul(x, 127 / torch.abs(x, out=t).amax(1, True), out=t).round_())

# %% quantise: JAX
def f(x):
    return jnp.rint(x * (127 / abs(x).max(1, keepdims=True))).astype(jnp.int8)

# %% cross-entropy: NumPy
t = np.empty_like(x)
# ---
np.subtract(x, x.max(1, keepdims=True), out=t); v = np.take_along_axis(t, y, 1); r = np.log(np.exp(t, out=t).sum(1, keepdims=True)) - v

# %% cross-entropy: PyTorch
r = torch.nn.functional.cross_entropy(x, y[:, 0], reduction='none')

# %% cross-entropy: PyTorch
t = torch.empty_like(x)
# ---
r = torch.log_softmax(x, 1, out=t).gather(1, y).neg_()

# %% cross-entropy: JAX
def f(x, y):
    return jax.nn.logsumexp(x, 1, keepdims=True) - jnp.take_along_axis(x, y, 1)

# %% paint: NumPy
p.take(x.argmax(0), 0, out, 'clip')

# %% paint: NumPy
rank = np.arange(21, 0, -1, np.uint8)[:, None, None]
# ---
p.take(21 - ((x == x.max(0)).view(np.uint8) * rank).max(0), 0, out, 'clip')

# %% paint: PyTorch
r = p[x.max(0).indices]

# %% paint: PyTorch
torch.index_select(p, 0, x.max(0).indices.view(-1), out=out.view(-1, 3))

# %% paint: JAX
def f(x, p):
    return p[x.argmax(0)]

# %% paint: JAX
def f(x, p):
    best, at = x[0], jnp.zeros(x.shape[1:], jnp.int32)
    for plane in range(1, 21):
        best, at = jnp.maximum(best, x[plane]), jnp.where(x[plane] > best, plane, at)
    return p.take(at, 0, mode='clip')

# %% overlaps: NumPy
w, t = np.empty_like(out), np.empty_like(out); zero = np.zeros_like(out[0])
# ---
p, q = a.T[:, :, None], b.T.copy()
for i, s in enumerate((out, w)):
    np.minimum(p[i + 2], q[i + 2], out=s); s -= np.maximum(p[i], q[i], out=t); np.maximum(s, zero, out=s)
out *= w; np.add((p[2] - p[0]) * (p[3] - p[1]), (q[2] - q[0]) * (q[3] - q[1]), out=t); t -= out; out /= t

# %% overlaps: PyTorch
w, t = torch.empty_like(out), torch.empty_like(out); zero = torch.zeros_like(out[0])
# ---
p, q = a.T[:, :, None], b.T.contiguous()
for i, s in enumerate((out, w)):
    torch.minimum(p[i + 2], q[i + 2], out=s); s -= torch.maximum(p[i], q[i], out=t); torch.maximum(s, zero, out=s)
out *= w; torch.add((p[2] - p[0]) * (p[3] - p[1]), (q[2] - q[0]) * (q[3] - q[1]), out=t); t -= out; out /= t

# %% overlaps: JAX
def f(a, b):
    p, q = a.T[:, :, None], b.T
    w, h = ((jnp.minimum(p[i + 2], q[i + 2]) - jnp.maximum(p[i], q[i])).clip(0) for i in (0, 1))
    return w * h / ((p[2] - p[0]) * (p[3] - p[1]) + (q[2] - q[0]) * (q[3] - q[1]) - w * h)

# %% penalise: NumPy
base = np.arange(8)[:, None] * 50257
# ---
np.copyto(out, x); i = y + base; v = x.take(i); out.put(i, np.minimum(v * 1.2, v / 1.2))

# %% penalise: PyTorch
v = x.gather(1, y); out.copy_(x).scatter_(1, y, torch.minimum(v * 1.2, v / 1.2))

# %% penalise: JAX
def f(x, y):
    v = jnp.take_along_axis(x, y, 1)
    return x.at[jnp.arange(8)[:, None], y].set(jnp.minimum(v * 1.2, v / 1.2))

# %% rotary: NumPy
t = np.empty_like(x)
# ---
t[..., :32] = x[..., 32:]; t[..., 32:] = x[..., :32]; t *= s; np.multiply(x, c, out=out); out += t

# %% rotary: PyTorch
torch.mul(x, c, out=out).addcmul_(x.roll(32, 2), s)

# %% rotary: PyTorch
torch.mul(x, c, out=out); out[..., :32].addcmul_(x[..., 32:], s[:, :32]); out[..., 32:].addcmul_(x[..., :32], s[:, 32:])

# %% rotary: JAX
def f(x, c, s):
    return x * c + jnp.roll(x, 32, 2) * s

# %% rotary: JAX
def f(x, c, s):
    return x * c + x.reshape(12, 512, 2, 32)[:, :, ::-1].reshape(x.shape) * s

# %% loudness: NumPy
t = np.empty(x.shape, np.float32); m = np.empty((1000, 480), np.float32)
# ---
np.copyto(t, x); np.add(t[:, 0], t[:, 1], out=m.reshape(-1)); r = np.sqrt(np.vecdot(m, m) / 480) / 65536

# %% loudness: PyTorch
t = torch.empty(x.shape); m = torch.empty(480000)
# ---
t.copy_(x); r = torch.add(t[:, 0], t[:, 1], out=m).view(-1, 480).norm(dim=1) / (65536 * 480 ** 0.5)

# %% loudness: JAX
def f(x):
    mono = (x[:, 0].astype(jnp.float32) + x[:, 1]).reshape(-1, 480)
    return jnp.sqrt((mono * mono).mean(1)) / 65536

# %% equalise: NumPy
i = x.astype(np.intp); (np.bincount(i.ravel(), minlength=256).cumsum() * 255 // x.size).astype(np.uint8).take(i, None, out, 'clip')

# %% equalise: PyTorch
levels = (x.view(-1).bincount(minlength=256).cumsum(0) * 255 // x.numel()).byte(); torch.index_select(levels, 0, x.view(-1).int(), out=out.view(-1))

# %% equalise: PyTorch
levels = (x.view(-1).bincount(minlength=256).cumsum(0) * 255 // x.numel()).byte(); torch.gather(levels.expand(720, -1), 1, x.long(), out=out)

# %% equalise: JAX
def f(x):
    i = x.astype(jnp.int32)
    return (jnp.bincount(i.ravel(), length=256).cumsum() * 255 // x.size).astype(jnp.uint8).take(i, mode='clip')

# %% beam step: NumPy
t = np.empty_like(x)
# ---
most = x.max(2, keepdims=True); total = np.exp(np.subtract(x, most, out=t), out=t).sum(2, keepdims=True)
a = np.add(x, s - most - np.log(total), out=t).reshape(4, -1); i = a.argpartition(-8)[:, -8:]
i = np.take_along_axis(i, (-np.take_along_axis(a, i, 1)).argsort(), 1); r = np.take_along_axis(a, i, 1), np.stack(np.divmod(i, 32000), 2)

# %% beam step: PyTorch
t = torch.empty_like(x)
# ---
v, i = torch.log_softmax(x, 2, out=t).add_(s).view(4, -1).topk(8); r = v, torch.stack((i // 32000, i % 32000), 2)

# %% beam step: JAX
def f(x, s):
    v, i = lax.top_k((jax.nn.log_softmax(x) + s).reshape(4, -1), 8)
    return v, jnp.stack(jnp.divmod(i, 32000), 2)

# %% transcribe: NumPy
i = x.argmax(1); v = i[1:]; r = v[(v != i[:-1]) & (v != 0)]

# %% transcribe: PyTorch
i = x.max(1).indices; v = i[1:]; r = v[(v != i[:-1]) & (v != 0)]

# %% transcribe: JAX
best = jax.jit(lambda x: x.argmax(1))
# ---
i = np.asarray(best(x)); v = i[1:]; r = v[(v != i[:-1]) & (v != 0)]

# %% confusion: NumPy
c = np.minimum(x, 19).astype(np.int16); c *= 19; c += y; r = np.bincount(c.ravel(), minlength=380)[:361]

# %% confusion: PyTorch
r = x.clamp(max=19).short().mul_(19).add_(y).view(-1).bincount(minlength=380)[:361]

# %% confusion: JAX
def f(x, y):
    return jnp.bincount((jnp.minimum(x, 19).astype(jnp.int32) * 19 + y).ravel(), length=380)[:361]

# %% resize: NumPy
p, q = ((np.arange(224, dtype=np.float32) + 0.5) * np.float32(n / 224) - 0.5 for n in (360, 480))
i, j, p, q = p.astype(int), (3 * q.astype(int)[:, None] + np.arange(3)).ravel(), (p % 1)[:, None], (q % 1).repeat(3)
# ---
f = x.reshape(360, -1); a = f[i].astype(np.float32); t = f[i + 1] - a; t *= p; t += a
a = t.take(j, 1); t = t.take(j + 3, 1); t -= a; t *= q; np.add(t, a, out=out.reshape(224, -1))

# %% resize: PyTorch
r = torch.nn.functional.interpolate(x.permute(2, 0, 1)[None].float(), (224, 224), mode='bilinear')[0].permute(1, 2, 0)

# %% resize: JAX
def f(x):
    return jax.image.resize(x.astype(jnp.float32), shape, 'linear', antialias=False)

# %% resize: JAX
def f(x):
    return linear(linear(x.astype(jnp.float32), 0, 224), 1, 224)

# %% augment: NumPy
p = np.zeros((128, 40, 40, 3), np.uint8); each = np.arange(128)
crops = np.lib.stride_tricks.sliding_window_view(p.reshape(128, 40, 120), (32, 96), (1, 2))[:, :, ::3]
# ---
p[:, 4:36, 4:36] = x; np.copyto(out, crops[each, at[:, 0], at[:, 1]].reshape(x.shape).transpose(0, 3, 1, 2)); out *= 1 / 255

# %% augment: PyTorch
p = torch.zeros((128, 3, 40, 40), dtype=torch.uint8); each = torch.arange(128); crops = p.unfold(2, 32, 1).unfold(3, 32, 1)
# ---
p[:, :, 4:36, 4:36] = x.permute(0, 3, 1, 2); out.copy_(crops[each, :, at[:, 0], at[:, 1]]).mul_(1 / 255)

# %% augment: JAX
def f(x, at):
    p = jnp.pad(x, ((0, 0), (4, 4), (4, 4), (0, 0)))
    crops = jax.vmap(lambda image, corner: lax.dynamic_slice(image, (corner[0], corner[1], 0), (32, 32, 3)))(p, at)
    return crops.transpose(0, 3, 1, 2) * jnp.float32(1 / 255)

# %% bucket: NumPy
bad = np.isnan(x); t = np.where(bad, 0, x); np.copyto(t, np.einsum('ij->j', t) / (len(x) - bad.sum(0)), where=bad); r = e.searchsorted(t, 'right')

# %% bucket: PyTorch
torch.bucketize(torch.where(x.isnan(), x.nanmean(0), x), e, right=True, out=out)

# %% bucket: JAX
def f(x, e):
    return jnp.searchsorted(e, jnp.where(jnp.isnan(x), jnp.nanmean(x, 0), x), 'right', method='scan_unrolled')

# %% bucket: JAX
def f(x, e):
    v = jnp.where(jnp.isnan(x), jnp.nanmean(x, 0), x)
    return sum((v >= e[i]).astype(jnp.int32) for i in range(31))

# %% edge softmax: NumPy
i = (to[:, None] * 8 + np.arange(8)).ravel(); most = np.full((5000, 8), -np.inf, np.float32); np.maximum.at(most.ravel(), i, x.ravel())
np.exp(np.subtract(x, most.take(to, 0), out=out), out=out); sums = np.zeros_like(most); np.add.at(sums.ravel(), i, out.ravel()); out /= sums.take(to, 0)

# %% edge softmax: PyTorch
i = to[:, None].expand(-1, 8); most = torch.full((5000, 8), -torch.inf).scatter_reduce_(0, i, x, 'amax')
torch.sub(x, most.index_select(0, to), out=out).exp_(); out.div_(torch.zeros(5000, 8).scatter_add_(0, i, out).index_select(0, to))

# %% edge softmax: JAX
def f(x, to):
    e = jnp.exp(x - jax.ops.segment_max(x, to, 5000)[to])
    return e / jax.ops.segment_sum(e, to, 5000)[to]

# %% points: NumPy
i = np.flatnonzero(x != 0); z = x.take(i) * np.float32(0.001); d.reshape(-1, 3).take(i, 0, out, 'clip')
for c in range(3): out[:, c] *= z

# %% points: PyTorch
i = x.view(-1).nonzero()[:, 0]; torch.index_select(d.view(-1, 3), 0, i, out=out).mul_((x.view(-1).index_select(0, i) * 0.001)[:, None])

# %% points: JAX
def f(x, d):
    i = jnp.flatnonzero(x, size=shape[0])
    return d.reshape(-1, 3)[i] * (x.ravel()[i, None] * jnp.float32(0.001))

# %% points: JAX
scaled = jax.jit(lambda x, d: (d * (x[..., None] * jnp.float32(0.001))).reshape(-1, 3))
# ---
r = np.asarray(scaled(x, d)).take(np.flatnonzero(np.asarray(x) != 0), 0)

# %% upscale: NumPy
t = np.empty_like(x)
# ---
np.clip(x, 0, 1, out=t); t *= 255; np.rint(t, out=t)
v = out.reshape(180, 2, 320, 2, 3)
for p in range(12): v[:, p // 2 % 2, :, p % 2, p // 4] = t[p]

# %% upscale: PyTorch
t = torch.empty_like(x)
# ---
torch.clamp(x, 0, 1, out=t).mul_(255).round_()
v = out.reshape(180, 2, 320, 2, 3)
for p in range(12): v[:, p // 2 % 2, :, p % 2, p // 4] = t[p]

# %% upscale: PyTorch
t = torch.empty_like(x)
# ---
out.copy_(torch.pixel_shuffle(torch.clamp(x, 0, 1, out=t).mul_(255).round_().byte(), 2).permute(1, 2, 0))

# %% upscale: JAX
def f(x):
    return jnp.rint(x.clip(0, 1) * 255).astype(jnp.uint8).reshape(3, 2, 2, 180, 320).transpose(3, 1, 4, 2, 0).reshape(shape)
