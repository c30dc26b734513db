"""The rows of Resize and Sample in Python. A library is left out of a row if it lacks the filter."""

# %% linear: OpenCV
cv2.resize(x, shape[1::-1], out, interpolation=cv2.INTER_LINEAR)

# %% linear: PyTorch
r = interpolate(x, shape[:2], 'bilinear').permute(1, 2, 0)

# %% linear: JAX
def f(x):
    return to_bytes(linear(linear(x, 0, shape[0]), 1, shape[1]))

# %% antialiased cubic: PyTorch
r = interpolate(x, shape[:2], 'bicubic', antialias=True).permute(1, 2, 0)

# %% antialiased cubic: Pillow
photo = Image.fromarray(x)
# ---
r = photo.resize(shape[1::-1], Image.BICUBIC)

# %% antialiased cubic: JAX
def f(x):
    return to_bytes(jax.image.resize(x.astype(jnp.float32), shape, 'cubic'))

# %% antialiased cubic, large: PyTorch
r = interpolate(x, shape[:2], 'bicubic', antialias=True).permute(1, 2, 0)

# %% antialiased cubic, large: Pillow
photo = Image.fromarray(x)
# ---
r = photo.resize(shape[1::-1], Image.BICUBIC)

# %% Lanczos: PyTorch
r = interpolate(x, shape[:2], 'lanczos', antialias=True).permute(1, 2, 0)

# %% Lanczos: Pillow
photo = Image.fromarray(x)
# ---
r = photo.resize(shape[1::-1], Image.LANCZOS)

# %% area: OpenCV
cv2.resize(x, shape[1::-1], out, interpolation=cv2.INTER_AREA)

# %% area: Pillow
photo = Image.fromarray(x)
# ---
r = photo.reduce(3)

# %% linear, by the corners: PyTorch
r = interpolate(x, shape[:2], 'bilinear', align_corners=True).permute(1, 2, 0)

# %% linear, above 0: OpenCV
large = np.empty((640, 640), np.float32)
# ---
for plane, to in zip(x, out): np.greater(cv2.resize(plane, (640, 640), large), 0, to)

# %% linear, above 0: PyTorch
torch.gt(F.interpolate(x[None], (640, 640), mode='bilinear')[0], 0, out=out)

# %% linear, above 0: PyTorch
for plane, to in zip(x, out): torch.gt(F.interpolate(plane[None, None], (640, 640), mode='bilinear')[0, 0], 0, out=to)

# %% linear, above 0: JAX
def f(x):
    return linear(linear(x, 2, 640), 1, 640) > 0

# %% linear, best class: OpenCV
large = np.empty((512, 512, 21), np.float32)
# ---
cv2.resize(x.transpose(1, 2, 0).copy(), (512, 512), large).argmax(2, out)

# %% linear, best class: PyTorch
r = F.interpolate(x[None], (512, 512), mode='bilinear')[0].max(0).indices

# %% linear, best class: PyTorch
r = F.interpolate(x[None].contiguous(memory_format=torch.channels_last), (512, 512), mode='bilinear')[0].permute(1, 2, 0).max(2).indices

# %% linear, best class: JAX
def f(x):
    return linear(linear(x, 2, 512), 1, 512).argmax(0)

# %% affine warp: OpenCV
cv2.warpAffine(x, m, (112, 112), out, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)

# %% affine warp: PyTorch
warp = torch_warp(x, m, 112, 112)
# ---
r = warp().permute(1, 2, 0)

# %% affine warp: Pillow
photo = Image.fromarray(x)
# ---
r = pillow_warp(photo, m, 112, 112)

# %% affine warp: JAX
def f(x, m):
    return to_bytes(jax_warp(x, m, 112, 112))

# %% warp planes: PyTorch
still = F.affine_grid(torch.eye(2, 3)[None], (1, 1, 128, 128), align_corners=True)
# ---
r = F.grid_sample(x[None], torch.add(still, flow.permute(1, 2, 0), alpha=2 / 127), align_corners=True)[0]

# %% warp planes: JAX
def f(x, flow):
    at = [jnp.arange(128.)[:, None] + flow[1], jnp.arange(128.) + flow[0]]
    return jax.vmap(lambda plane: jax.scipy.ndimage.map_coordinates(plane, at, 1))(x)

# %% curve: NumPy
slope, t, i = np.diff(c), np.empty_like(x), np.empty(x.shape, np.intp)
base = c[:-1] - slope * np.arange(32, dtype=np.float32); slope *= 32
# ---
np.copyto(i, np.multiply(x, 32, t), 'unsafe'); slope.take(i, 0, out, 'clip'); out *= x; out += base.take(i, 0, t, 'clip')

# %% curve: PyTorch
slope = c.diff(); base = c[:-1] - slope * torch.arange(32)
# ---
t = x * 32; i = t.long(); torch.addcmul(base.gather(0, i), slope.gather(0, i), t, out=out)

# %% curve: JAX
def f(x, c):
    i = (x * 32).astype(jnp.int32)
    low, high = c.take(i, mode='clip'), c.take(i + 1, mode='clip')
    return low + (high - low) * (x * 32 - i)
