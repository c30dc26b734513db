"""The pipelines in Python. OpenCV and Pillow do what they have, and NumPy the rest."""

# %% letterbox: OpenCV
small, planes = np.empty((427, 640, 3), np.uint8), np.empty((3, 427, 640), np.uint8)
# ---
cv2.split(cv2.resize(x, (640, 427), small), list(planes))
out[:, :106] = 114 / 255; out[:, 533:] = 114 / 255; np.multiply(planes, np.float32(1 / 255), out=out[:, 106:533])

# %% letterbox: OpenCV
square, planes = np.empty((640, 640, 3), np.uint8), np.empty((3, 640, 640), np.uint8)
# ---
square[:106] = 114; square[533:] = 114; cv2.resize(x, (640, 427), square[106:533]); cv2.split(square, list(planes))
np.copyto(out, planes); out *= 1 / 255

# %% letterbox: PyTorch
out[:, :106] = 114 / 255; out[:, 533:] = 114 / 255
out[:, 106:533].copy_(interpolate(x, (427, 640), 'bilinear')).mul_(1 / 255)

# %% letterbox: JAX
def f(x):
    small = linear(linear(x, 0, 427), 1, 640).transpose(2, 0, 1)
    return jnp.pad(small, ((0, 0), (106, 107), (0, 0)), constant_values=114) * (1 / 255)

# %% CLIP: PyTorch
scale, shift = 1 / (255 * std), -mean / std
# ---
out.copy_(interpolate(x, (224, 398), 'bicubic', antialias=True)[..., 87:311]).mul_(scale).add_(shift)

# %% CLIP: Pillow
photo, scale, shift = Image.fromarray(x), 1 / (255 * std), -mean / std
# ---
small = photo.resize((224, 224), Image.BICUBIC, (87 * 1920 / 398, 0, 311 * 1920 / 398, 1080))
np.copyto(out, np.asarray(small).transpose(2, 0, 1)); out *= scale; out += shift

# %% CLIP: JAX
def f(x, mean, std):
    small = jax.image.resize(x.astype(jnp.float32), (224, 398, 3), 'cubic')[:, 87:311]
    return (small.transpose(2, 0, 1) / 255 - mean) / std

# %% patches: PyTorch
scale, shift, parts = (1 / (255 * std)).repeat_interleave(196), (-mean / std).repeat_interleave(196), out.view(54, 94, 3, 14, 14)
# ---
small = interpolate(x, (756, 1316), 'bicubic', antialias=True)
parts.copy_(small.view(3, 54, 14, 94, 14).permute(1, 3, 0, 2, 4)); torch.addcmul(shift, out, scale, out=out)

# %% patches: Pillow
photo, scale, shift, parts = Image.fromarray(x), (1 / (255 * std)).repeat(196), (-mean / std).repeat(196), out.reshape(54, 94, 3, 14, 14)
# ---
small = np.asarray(photo.resize((1316, 756), Image.BICUBIC))
np.copyto(parts, small.reshape(54, 14, 94, 14, 3).transpose(0, 2, 4, 1, 3)); out *= scale; out += shift

# %% patches: JAX
def f(x, mean, std):
    small = (jax.image.resize(x.astype(jnp.float32), (756, 1316, 3), 'cubic') / 255 - mean) / std
    return small.reshape(54, 14, 94, 14, 3).transpose(0, 2, 4, 1, 3).reshape(shape)

# %% masks: OpenCV
small, large = np.empty((160, 160), np.float32), np.empty((640, 640), np.float32)
# ---
for mask, (left, top, right, bottom), to in zip((w @ x.reshape(32, -1)).reshape(20, 160, 160), b.astype(int).tolist(), out):
    small.fill(0); small[top:bottom, left:right] = mask[top:bottom, left:right]
    np.greater(cv2.resize(small, (640, 640), large), 0, to)

# %% masks: PyTorch
at = torch.arange(160.0)
# ---
masks = (w @ x.view(32, -1)).view(20, 160, 160)
masks.mul_(((at >= b[:, 0:1]) & (at < b[:, 2:3]))[:, None].float()).mul_(((at >= b[:, 1:2]) & (at < b[:, 3:4]))[:, :, None].float())
for mask, to in zip(masks, out): torch.gt(F.interpolate(mask[None, None], (640, 640), mode='bilinear')[0, 0], 0, out=to)

# %% masks: JAX
def f(x, w, b):
    at, (left, top, right, bottom) = jnp.arange(160.0), b.T[:, :, None, None]
    masks = jnp.where((at >= left) & (at < right) & (at[:, None] >= top) & (at[:, None] < bottom), jnp.tensordot(w, x, 1), 0)
    return linear(linear(masks, 2, 640), 1, 640) > 0

# %% depth: OpenCV
large, spare, colours = np.empty((1080, 1920), np.float32), np.empty(1080 * 1920, np.float32), p[:, None].copy()
first, last = spare.size // 50, spare.size // 50 * 49
# ---
cv2.resize(x, (1920, 1080), large); np.copyto(spare, large.ravel())
spare.partition(first); low = spare[first]; spare[first:].partition(last - first); high = spare[last]
large -= low; large *= 255 / (high - low)
cv2.applyColorMap(large.clip(0, 255, out=large).astype(np.uint8), colours, out)

# %% depth: PyTorch
first, last = 1080 * 1920 // 50, 1080 * 1920 // 50 * 49
# ---
large = F.interpolate(x[None, None], (1080, 1920), mode='bilinear').view(-1)
spare = np.partition(large.numpy(), first); low = float(spare[first]); spare[first:].partition(last - first); high = float(spare[last])
p.numpy().take(large.sub_(low).mul_(255 / (high - low)).clamp_(0, 255).long().numpy(), 0, out.view(-1, 3).numpy(), 'clip')

# %% depth: JAX
first, last = 1080 * 1920 // 50, 1080 * 1920 // 50 * 49  # its own quantile sorts, and takes far longer than NumPy's selection
enlarge = jax.jit(lambda x: linear(linear(x, 1, 1920), 0, 1080))
colour = jax.jit(lambda d, low, high, p: p.take(((d - low) * (255 / (high - low))).astype(jnp.int32), 0, mode='clip'))
# ---
large = enlarge(x); spare = np.partition(np.asarray(large).ravel(), first); low = spare[first]; spare[first:].partition(last - first)
r = colour(large, low, spare[last], p).block_until_ready()

# %% detector: NumPy
found = detections(x, x[4:84].max(0)); r = rescaled(found[suppress(found)], margin)

# %% detector: PyTorch
rows, margin = x.numpy(), margin.numpy()
# ---
found = detections(rows, x[4:84].amax(0).numpy()); r = rescaled(found[suppress(found)], margin)

# %% detector: OpenCV
found = detections(x, x[4:84].max(0)); boxes = found[:, :4].astype(float); boxes[:, 2:] -= boxes[:, :2]
r = rescaled(found[cv2.dnn.NMSBoxesBatched(boxes, found[:, 4], found[:, 5].astype(np.int32), 0.25, 0.45)], margin)

# %% detector: JAX
best, rows, margin = jax.jit(lambda x: x[4:84].max(0)), np.asarray(x), np.asarray(margin)
# ---
found = detections(rows, np.asarray(best(x))); r = rescaled(found[suppress(found)], margin)

# %% keypoints: NumPy
row, column = np.divmod(np.arange(64 * 48), 48); each, places = np.arange(17)[:, None] * 64 * 48, np.stack((column, row), 1).astype(np.float32)
near = np.stack([(row + i).clip(0, 63) * 48 + (column + j).clip(0, 47) for i, j in ((0, 1), (1, 0), (0, -1), (-1, 0), (0, 0))], 1)
# ---
i = x.reshape(17, -1).argmax(1); v = x.take(near.take(i, 0) + each)
r = places.take(i, 0) + np.sign(v[:, :2] - v[:, 2:4]) * 0.25, v[:, 4]

# %% keypoints: PyTorch
row, column = torch.arange(64 * 48) // 48, torch.arange(64 * 48) % 48; places = torch.stack((column, row), 1).float()
near = torch.stack([(row + i).clip(0, 63) * 48 + (column + j).clip(0, 47) for i, j in ((0, 1), (1, 0), (0, -1), (-1, 0))], 1)
# ---
flat = x.view(17, -1); peaks, i = flat.max(1); v = flat.gather(1, near[i])
r = places[i].add_((v[:, :2] - v[:, 2:]).sign_(), alpha=0.25), peaks

# %% keypoints: JAX
def f(x):
    row, column = jnp.divmod(x.reshape(17, -1).argmax(1), 48)
    near = lambda i, j: x[jnp.arange(17), (row + i).clip(0, 63), (column + j).clip(0, 47)]
    slope = jnp.stack((near(0, 1) - near(0, -1), near(1, 0) - near(-1, 0)), 1)
    return jnp.stack((column, row), 1) + jnp.sign(slope) * 0.25, near(0, 0)

# %% search: NumPy
texts = [row[:n] for row, n in zip(tokens, lengths)]
# ---
out.fill(0)
for row, text in zip(out, texts): row[:len(text)] = text
np.matmul((out != 0).astype(np.float32)[:, None], h, out=out2[:, None]); out2 /= np.sqrt(np.vecdot(out2, out2))[:, None]
scores = x @ out2[0]; i = scores.argpartition(-10)[-10:]; out3[:] = i[scores[i].argsort()[::-1]]

# %% search: PyTorch
texts = [row[:n] for row, n in zip(tokens, lengths.tolist())]
# ---
ids = torch.nn.utils.rnn.pad_sequence(texts, True); unit = F.normalize(torch.bmm((ids != 0).float()[:, None], h)[:, 0])
r = ids, unit, (x @ unit[0]).topk(10).indices

# %% search: JAX
def f(x, h, tokens, lengths):
    ids = jnp.where(jnp.arange(32) < lengths[:, None], tokens, 0)
    sums = jnp.einsum('bt,btc->bc', (ids != 0).astype(h.dtype), h)
    unit = sums / jnp.linalg.norm(sums, axis=1, keepdims=True)
    return ids, unit, lax.top_k(x @ unit[0], 10)[1]

# %% one token: NumPy
s = np.empty_like(x)
# ---
np.copyto(s, x); v = x[y]; s[y] = np.minimum(v * 1.2, v / 1.2)
i = (s >= np.partition(s, -50)[-50]).nonzero()[0]; i = i[s[i].argsort()[::-1]]; v = s[i]
sums = np.exp((v - v[0]) / 0.8).cumsum(); r = i[sums.searchsorted(0.7 * sums[sums.searchsorted(0.9 * sums[-1])])]

# %% one token: PyTorch
v = x[y]; v, i = x.index_put((y,), torch.minimum(v * 1.2, v / 1.2)).topk(50)
sums = (v / 0.8).softmax(0).cumsum(0); r = i[torch.searchsorted(sums, 0.7 * sums[torch.searchsorted(sums, 0.9)])]

# %% one token: JAX
def f(x, y):
    v, i = lax.top_k(x.at[y].set(jnp.minimum(x[y] * 1.2, x[y] / 1.2)), 50)
    sums = jax.nn.softmax(v / 0.8).cumsum()
    return i[(sums < 0.7 * sums[(sums < 0.9).sum()]).sum()]

# %% entities: NumPy
words = np.arange(24)[:, None]
# ---
p = np.exp(x - x.max(1, keepdims=True)); p /= p.sum(1, keepdims=True); p = (words == w).astype(np.float32) @ p
r = runs(p.argmax(1), p.max(1) / np.bincount(w))

# %% entities: PyTorch
score, label = torch.zeros(24, 9).index_add_(0, w, x.softmax(1)).max(1); r = runs(label.numpy(), (score / w.bincount()).numpy())

# %% entities: JAX
@jax.jit
def by_word(x, w):
    p = jax.ops.segment_sum(jax.nn.softmax(x), w, 24)
    return p.argmax(1), p.max(1) / jnp.bincount(w, length=24)
# ---
r = runs(*map(np.asarray, by_word(x, w)))

# %% table row: NumPy
numbers, hot, starts = out[:20], out[20:], np.arange(3) * 8
# ---
v = np.where(np.isnan(x), usual, x); np.copysign(np.log1p(abs(v)), v, numbers); numbers -= mean; numbers /= std
hot.fill(0); hot[starts + c] = 1

# %% table row: PyTorch
v = torch.where(x.isnan(), usual, x); r = torch.cat((v.abs().log1p_().copysign_(v).sub_(mean).div_(std), F.one_hot(c, 8).view(-1)))

# %% table row: JAX
def f(x, usual, mean, std, c):
    v = jnp.where(jnp.isnan(x), usual, x)
    return jnp.concatenate(((jnp.sign(v) * jnp.log1p(abs(v)) - mean) / std, jax.nn.one_hot(c, 8).ravel()))

# %% rotary tables: NumPy
at = np.arange(8192, dtype=np.float32)[:, None]
# ---
np.multiply(at, w, out2); np.cos(out2, out); np.sin(out2, out2)

# %% rotary tables: PyTorch
at = torch.arange(8192.0)
# ---
torch.outer(at, w, out=out2); torch.cos(out2, out=out); out2.sin_()

# %% rotary tables: JAX
def f(w):
    angles = jnp.arange(8192.0)[:, None] * w
    return jnp.cos(angles), jnp.sin(angles)

# %% 4-bit weights: NumPy
q = np.empty(shape, np.int8); halves = q.view('V16')
# ---
halves[:, :1] = (x & 15).view('V16'); halves[:, 1:] = (x >> 4).view('V16'); q -= 8; np.copyto(out, q); out *= s

# %% 4-bit weights: PyTorch
q = torch.empty(shape, dtype=torch.uint8)
# ---
torch.cat((x & 15, x >> 4), 1, out=q); out.copy_(q.view(torch.int8).sub_(8)).mul_(s)

# %% 4-bit weights: JAX
def f(x, s):
    return (jnp.concatenate((x & 15, x >> 4), 1).astype(jnp.float32) - 8) * s

# %% 4-bit weights: JAX
def f(x, s):
    return ((x[:, None] >> np.uint8([[0], [4]]) & 15).reshape(shape).astype(jnp.float32) - 8) * s
