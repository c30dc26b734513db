"""The untuned pipelines in Python."""

# %% log mel: NumPy
t = np.empty_like(x)
# ---
np.log(np.maximum(x, 1e-10, out=t), t); np.maximum(t, t.max() - 30, out=t); t -= t.mean(1, keepdims=True)
t /= np.sqrt(np.vecdot(t, t) / 3000)[:, None]; np.copyto(out.reshape(3000, 80), t.T)

# %% log mel: PyTorch
t = torch.empty_like(x)
# ---
torch.clamp(x, min=1e-10, out=t).log_(); t.clamp_(min=t.max() - 30); out.view(1, 3000, 80).copy_(F.layer_norm(t, (3000,), eps=0).T[None])

# %% log mel: JAX
def f(x):
    t = jnp.log(jnp.maximum(x, 1e-10))
    t = jnp.maximum(t, t.max() - 30)
    return ((t - t.mean(1, keepdims=True)) / t.std(1, keepdims=True)).T.reshape(shape)

# %% speech turns: NumPy
p, box = np.empty((3, 6010), np.float32), np.ones(11, np.float32)
# ---
p[:, 5:-5] = (1 / (1 + np.exp(-x))).T; p[:, :5] = p[:, 5:6]; p[:, -5:] = p[:, -6:-5]
r = turns(np.array([np.correlate(row, box) > 5.5 for row in p]))

# %% speech turns: PyTorch
r = turns((F.avg_pool1d(F.pad(x.sigmoid().T, (5, 5), 'replicate'), 11, 1) > 0.5).numpy())

# %% speech turns: JAX
@jax.jit
def active(x):
    p = jnp.pad(jax.nn.sigmoid(x.T), ((0, 0), (5, 5)), 'edge')
    return lax.reduce_window(p, 0.0, lax.add, (1, 11), (1, 1), 'VALID') > 5.5
# ---
r = turns(np.asarray(active(x)))

# %% text line: OpenCV
line = out[..., :280]
# ---
small = cv2.warpAffine(x, m, (280, 48), None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
np.copyto(line, small.transpose(2, 0, 1)); out *= 1 / 127.5; out -= 1; out[..., 280:] = 0

# %% text line: PyTorch
warp = torch_warp(x, m, 48, 280)
# ---
r = F.pad(warp().mul_(1 / 127.5).sub_(1), (0, 40))

# %% text line: JAX
def f(x, m):
    return jnp.pad(jax_warp(x, m, 48, 280) / 127.5 - 1, ((0, 0), (0, 40), (0, 0))).transpose(2, 0, 1)

# %% cut-out: OpenCV
back, alpha, rest = np.full(x.shape, c, np.uint8), np.empty((720, 1280), np.float32), np.empty((720, 1280), np.float32)
# ---
cv2.resize(cv2.normalize(1 / (1 + np.exp(-a)), None, 0, 1, cv2.NORM_MINMAX), (1280, 720), alpha)
cv2.blendLinear(x, back, alpha, np.subtract(1, alpha, rest), out)

# %% cut-out: PyTorch
t, back = torch.empty(720, 1280 * 3), c.repeat(1280)
# ---
p = a.sigmoid(); low, high = p.aminmax(); alpha = F.interpolate(p.sub_(low).div_(high - low)[None, None], (720, 1280), mode='bilinear')[0, 0]
torch.lerp(back, t.copy_(x.view(720, -1)), torch.stack((alpha,) * 3, 2).view(720, -1), out=t); out.view(720, -1).copy_(t.round_())

# %% cut-out: JAX
def f(x, a, c):
    p = jax.nn.sigmoid(a)
    alpha = linear(linear((p - p.min()) / (p.max() - p.min()), 1, 1280), 0, 720)
    return jnp.rint((x - c) * alpha[..., None] + c).astype(jnp.uint8)

# %% video clip: OpenCV
small, planes, scale, shift = np.empty((256, 455, 3), np.uint8), np.empty(shape, np.uint8), 1 / (255 * std), -mean / std
# ---
for t in range(8): cv2.split(cv2.resize(x[2 * t], (455, 256), small)[16:240, 115:339], list(planes[:, t]))
np.copyto(out, planes); out *= scale; out += shift

# %% video clip: PyTorch
scale, shift = 1 / (255 * std), -mean / std
# ---
for t in range(8): out[:, t] = interpolate(x[2 * t], (256, 455), 'bilinear')[:, 16:240, 115:339]
out.mul_(scale).add_(shift)

# %% video clip: JAX
def f(x, mean, std):
    small = linear(linear(x[::2], 1, 256)[:, 16:240], 2, 455)[:, :, 115:339]
    return (small.transpose(3, 0, 1, 2) / 255 - mean) / std

# %% face anchors: NumPy
p = 1 / (1 + np.exp(s[:, 0] - s[:, 1])); i = p.argpartition(-200)[-200:]; i = i[p[i].argsort()[::-1]]; v, b = x.take(i, 0), a.take(i, 0)
centre, half = v[:, :2] * 0.1 * b[:, 2:] + b[:, :2], np.exp(v[:, 2:] * 0.2) * b[:, 2:] * 0.5
r = (np.concatenate((centre - half, centre + half), 1) * 640).clip(0, 640), p[i]

# %% face anchors: PyTorch
p, i = (s[:, 1] - s[:, 0]).sigmoid_().topk(200); v, b = x[i], a[i]
centre, half = torch.addcmul(b[:, :2], v[:, :2], b[:, 2:], value=0.1), (v[:, 2:] * 0.2).exp_().mul_(b[:, 2:]).mul_(0.5)
r = torch.cat((centre - half, centre + half), 1).mul_(640).clamp_(0, 640), p

# %% face anchors: JAX
def f(x, a, s):
    p, i = lax.top_k(jax.nn.sigmoid(s[:, 1] - s[:, 0]), 200)
    v, b = x[i], a[i]
    centre, half = v[:, :2] * 0.1 * b[:, 2:] + b[:, :2], jnp.exp(v[:, 2:] * 0.2) * b[:, 2:] * 0.5
    return (jnp.concatenate((centre - half, centre + half), 1) * 640).clip(0, 640), p

# %% lidar colours: NumPy
camera = np.pad(m, ((0, 0), (0, 1)))
# ---
u, v, depth = seen = camera @ x.T; i = ((u >= 0) & (u < depth * 1242) & (v >= 0) & (v < depth * 375)).nonzero()[0]
u, v, depth = seen.take(i, 1); colours = p.reshape(-1, 3).take((v / depth).astype(int) * 1242 + (u / depth).astype(int), 0)
np.concatenate((x.take(i, 0), colours * np.float32(1 / 255)), 1, out)

# %% lidar colours: PyTorch
camera = F.pad(m, (0, 1))
# ---
u, v, depth = seen = camera @ x.T; i = ((u >= 0) & (u < depth * 1242) & (v >= 0) & (v < depth * 375)).nonzero()[:, 0]
u, v, depth = seen.index_select(1, i); colours = p.view(-1, 3).index_select(0, (v / depth).long() * 1242 + (u / depth).long())
torch.cat((x.index_select(0, i), colours * (1 / 255)), 1, out=out)

# %% lidar colours: JAX
@jax.jit
def pixels(x, m):
    u, v, depth = (x[:, 0] * c[0] + x[:, 1] * c[1] + x[:, 2] * c[2] for c in m)
    shown = (u >= 0) & (u < depth * 1242) & (v >= 0) & (v < depth * 375)
    return jnp.where(shown, (v / depth).astype(jnp.int32) * 1242 + (u / depth).astype(jnp.int32), -1)
points, photo = np.asarray(x), np.asarray(p).reshape(-1, 3)
# ---
at = np.asarray(pixels(x, m)); i = (at >= 0).nonzero()[0]
np.concatenate((points.take(i, 0), photo.take(at[i], 0) * np.float32(1 / 255)), 1, out)

# %% late interaction: NumPy
ends = np.empty((100, 32, 2), np.intp); ends[..., 0] = np.arange(3200).reshape(100, 32) * 180
# ---
np.add(ends[..., 0], n[:, 0], ends[..., 1]); at = ends.ravel()
s = np.maximum.reduceat(x.ravel(), at[:len(at) - (at[-1] == x.size)])[::2].reshape(100, 32).sum(1); i = (-s).argsort()[:10]; r = s[i], i

# %% late interaction: PyTorch
at, t = torch.arange(180), torch.empty_like(x)
# ---
r = tuple(torch.add(x, torch.where(at < n, 0, -torch.inf), out=t).amax(2).sum(1).topk(10))

# %% late interaction: JAX
def f(x, n):
    return tuple(lax.top_k(jnp.where(jnp.arange(180) < n, x, -jnp.inf).max(2).sum(1), 10))

# %% distillation: NumPy
a, b, e, each = np.empty_like(x), np.empty_like(x), np.empty_like(x), np.arange(32)
# ---
np.subtract(t, t.max(1, keepdims=True), a); a *= 0.5; np.subtract(x, x.max(1, keepdims=True), b); b *= 0.5
np.exp(b, e); total = e.sum(1); loss = np.log(np.vecdot(e, e)) - 2 * b[each, y]
np.exp(a, e); own = e.sum(1); a -= b; r = np.vecdot(e, a) / own + np.log(total / own), loss

# %% distillation: PyTorch
a, b = torch.empty_like(x), torch.empty_like(x)
# ---
loss = torch.log_softmax(x, 1, out=a).gather(1, y[:, None]).neg_()
torch.log_softmax(torch.mul(t, 0.5, out=a), 1, out=a); torch.log_softmax(torch.mul(x, 0.5, out=b), 1, out=b)
r = torch.sub(a, b, out=b).mul_(a.exp_()).sum(1), loss

# %% distillation: JAX
def f(x, t, y):
    p, q = jax.nn.log_softmax(t / 2), jax.nn.log_softmax(x / 2)
    return (jnp.exp(p) * (p - q)).sum(1), jax.nn.logsumexp(x, 1) - x[jnp.arange(32), y]

# %% price signals: NumPy
places, sums = np.arange(x.size).reshape(x.shape), np.zeros((2, 20000, 8))
# ---
filled = x.take(np.maximum.accumulate(np.where(np.isnan(x), 0, places))); v = np.log(filled[1:] / filled[:-1])
v.cumsum(0, out=sums[0, 1:]); (v * v).cumsum(0, out=sums[1, 1:]); mean, square = (sums[:, 20:] - sums[:, :-20]) / 20
r = (v[19:] - mean) / np.sqrt(square - mean * mean), (filled / np.maximum.accumulate(filled)).min(0) - 1

# %% price signals: PyTorch
rows = torch.arange(20000)
# ---
c = x.T.contiguous(); filled = c.gather(1, torch.where(c.isnan(), 0, rows).cummax(1).values); v = (filled[:, 1:] / filled[:, :-1]).log_()
sums = F.pad(torch.stack((v, v * v)), (1, 0)).cumsum(2); mean, square = (sums[..., 20:] - sums[..., :-20]).div_(20)
r = ((v[:, 19:] - mean) / (square - mean * mean).sqrt_()).T.contiguous(), (filled / filled.cummax(1).values).amin(1) - 1

# %% price signals: JAX
def f(x):
    filled = jnp.take_along_axis(x, lax.cummax(jnp.where(jnp.isnan(x), 0, jnp.arange(20000)[:, None])), 0)
    v = jnp.log(filled[1:] / filled[:-1])
    mean, square = (lax.reduce_window(u, 0.0, lax.add, (20, 1), (1, 1), 'VALID') / 20 for u in (v, v * v))
    return (v[19:] - mean) / jnp.sqrt(square - mean * mean), (filled / lax.cummax(filled)).min(0) - 1
