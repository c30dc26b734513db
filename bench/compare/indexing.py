"""The spellings of the indexing families. It runs as one program with peer.py, which follows it.

They are over these names:
  a        the array          i, j, m  the positions and the mask
  v, x     values, a scalar   out, pos room for a result (and top-k positions)
  af, ...  flat views of them key      the index, built beforehand
  base, rows  the flat offset and the number of each row, for picks
"""


class Indexing:
    """The fields of the Spec, and what the spellings derive from them."""

    def __init__(self, load):
        self.__dict__.update(load["Spec"])
        self.result = tuple(load["Result"])
        self.shape = tuple(self.Shape[k] for k in self.Axes or range(len(self.Shape)))
        self.cut = self.Cut or "..."
        self.key = eval(f"np.s_[{self.cut},]")
        self.lead = ":, " * self.Axis
        self.last = self.Axis == len(self.shape) - 1
        self.elements = self.Span == len(self.shape)  # the mask covers every axis

    def by_channel(self, source, assign):
        """Spellings that copy a short axis of the result one channel at a time."""
        for axis, n in enumerate(self.result):
            if 1 < n <= 4:
                at = [":, " * axis + str(c) for c in range(n)]
                yield f"s = {source}; " + "; ".join(assign.format(f"out[{c}]", f"s[{c}]") for c in at)

    def forward(self):
        """The cut with steps of -1 made whole axes, and those axes: PyTorch has no negative steps."""
        items = [item.strip() for item in self.cut.split(",")]
        ellipsis = items.index("...") if "..." in items else len(items)
        flips = [k if k < ellipsis else k - len(items) for k, item in enumerate(items) if item == "::-1"]
        return self.cut.replace("::-1", ":"), flips


def allocating(empty, spellings):
    return [f"out = {empty}; {s}; r = out; del out" for s in spellings]


def numpy_reads(job):
    ax, cut, k = job.Axis, job.cut, job.Count

    def takes(source, index, axis, out="out"):
        modes = ("", ", mode='clip'", ", mode='wrap'")  # 'raise' buffers its output
        return [f"r = {source}.take({index}, {axis})"] + [f"{source}.take({index}, {axis}, {out}{m})" for m in modes]

    match job.Family:
        case "view":
            return [f"r = a[{cut}]", "r = a[key]"]
        case "slice" | "cast":
            channels = list(job.by_channel(f"a[{cut}]", "{} = {}"))
            new = [f"r = a[{cut}].copy()"] if job.Family == "slice" else ["r = a.astype(np.float32, order='C')"]
            return new + [f"np.copyto(out, a[{cut}])"] + channels + allocating("np.empty(shape, dtype)", channels)
        case "gather":
            return [f"r = a[{job.lead}i]"] + takes("a", "i", ax)
        case "pick":
            fancy = "r = a[rows, i]" if job.last else "r = a[i, rows]"
            flat = "i + base" if job.last else f"i * {job.shape[1]} + base"
            return [f"r = np.take_along_axis(a, i, {ax})", fancy] + takes("af", flat, 0)
        case "pairs":
            return ["r = a[i, j]"] + takes("a2", f"i * {job.shape[1]} + j", 0)
        case "outer":
            return (["r = a[np.ix_(i, j)]", "r = a[i[:, None], j]"] + takes("a.take(i, 0)", "j", 1)
                    + takes("af", f"(i * {job.shape[1]})[:, None] + j", 0))
        case "mask":
            return ([f"r = a[{job.lead}m]", f"r = a2[{job.lead}mf]", f"r = a2.compress(mf, {ax})", f"a2.compress(mf, {ax}, out)"]
                    + takes("a2", "mf.nonzero()[0]", ax))
        case "nonzero":
            w = job.shape[1]
            split = f"f = af.nonzero()[0]; q = f // {w}; "
            return ["r = np.argwhere(a)", "r = a.nonzero()", f"r = np.divmod(af.nonzero()[0], {w})",
                    split + f"r = q, f - q * {w}", split + f"out[:, 0] = q; np.subtract(f, q * {w}, out=out[:, 1])"]
        case "topk":
            return [f"p = np.argpartition(a, -{k}, 1)[:, -{k}:]; p = p[rows, np.argsort(-a[rows, p], 1)]; r = a[rows, p], p"]


def numpy_writes(job):
    w = job.shape[1] if len(job.shape) > 1 else 1
    value = "x" if job.Verb == "fill" else "v"
    match job.Family, job.Verb:
        case "slice", "set" | "fill":
            return [f"a[{job.cut}] = {value}"] + ([f"a[{job.cut}].fill(x)"] if value == "x" else [f"np.copyto(a[{job.cut}], v)"])
        case "gather", "set":
            row = f"view('V{w * np.dtype(job.Type).itemsize}').ravel()"  # each row as one element
            return [f"a[{job.lead}i] = v"] + ([f"a.{row}[i] = v.{row}", f"a.{row}.put(i, v.{row})"] if job.Axis == 0 else [])
        case "gather", "add":
            flat = f"(i[:, None] * {w} + np.arange({w})).ravel()" if w > 1 else "i"
            return ["np.add.at(a, i, v)", f"np.add.at(af, {flat}, vf)",
                    f"np.add(af, np.bincount({flat}, vf, af.size), out=af, casting='unsafe')"] + (
                ["; ".join(f"np.add.at(a[:, {c}], i, v[:, {c}])" for c in range(w))] if 1 < w <= 4 else [])
        case "pick", "set":
            return [f"np.put_along_axis(a, i, v, {job.Axis})", "af[i + base] = v", "af.put(i + base, v)"]
        case "outer", "set":
            return ["a[i[:, None], j] = v", f"af[(i * {w})[:, None] + j] = v"]
        case "mask", "set" | "fill":
            common = [f"a[{job.lead}m] = {value}", f"a2[{job.lead}mf.nonzero()[0]] = {value}"]
            if not job.elements:
                return common
            whole = ["np.putmask(a, m, x)", "np.copyto(a, x, where=m)"] if value == "x" else ["np.place(a, m, v)"]
            return common + whole + [f"af.put(mf.nonzero()[0], {value})"]


def torch_reads(job):
    ax, k = job.Axis, job.Count

    def both(call):
        return [f"r = torch.{call}", f"torch.{call[:-1]}, out=out)"]

    match job.Family:
        case "view":
            return [f"r = a[{job.cut}]", "r = a[key]"]
        case "slice" | "cast":
            cut, flips = job.forward()
            source = f"a[{cut}]" if job.Cut else "a"
            if flips:
                axis, n = flips[0], job.result[flips[0]]
                parts = ", ".join(f"{source}.select({axis}, {c})" for c in reversed(range(min(n, 4))))
                return ([f"r = {source}.flip({flips})"] + both(f"index_select({source}, {axis}, backward)")
                        + (both(f"stack(({parts}), {axis})") if n <= 4 else []))
            new = f"r = {source}.to(dtype, memory_format=torch.contiguous_format, copy=True)"
            channels = list(job.by_channel(source, "{}.copy_({})"))
            stacks = [s for axis, n in enumerate(job.result) if n <= 4 and job.Family == "slice"
                      for s in both(f"stack({source}.unbind({axis}), {axis})")]
            # A third axis avoids the one-thread path that PyTorch keeps for matrix transposes.
            copies = [f"out[None].copy_({source}[None])"] + channels
            return [new, f"out.copy_({source})"] + stacks + copies + allocating("torch.empty(shape, dtype=dtype)", copies)
        case "gather":
            spread = f"i.view({[-1 if d == ax else 1 for d in range(len(job.shape))]}).expand(shape)"
            return ([f"r = a[{job.lead}i]"] + both(f"index_select(a, {ax}, i)") + both(f"gather(a, {ax}, {spread})")
                    + (both("take(a, i)") if len(job.shape) == 1 else []))
        case "pick":
            flat = "i + base" if job.last else f"torch.add(base, i, alpha={job.shape[1]})"
            return ["r = a[rows, i]" if job.last else "r = a[i, rows]"] + both(f"gather(a, {ax}, i)") + both(f"take(a, {flat})")
        case "pairs":
            flat = f"torch.add(j, i, alpha={job.shape[1]})"
            return (["r = a[i, j]"] + both(f"index_select(a2, 0, {flat})")
                    + (both(f"take(a, {flat})") + both(f"gather(af, 0, {flat})") if len(job.shape) == 2 else []))
        case "outer":
            return (["r = a[i[:, None], j]"] + both("index_select(a.index_select(0, i), 1, j)")
                    + both("gather(a.index_select(0, i), 1, j.expand(shape))") + both(f"take(a, (i * {job.shape[1]})[:, None] + j)"))
        case "mask":
            return ([f"r = a[{job.lead}m]"] + both(f"index_select(a2, {ax}, mf.nonzero().view(-1))")
                    + (both("masked_select(a, m)") + both("gather(af, 0, mf.nonzero().view(-1))") if job.elements else []))
        case "nonzero":
            return both("nonzero(a)")
        case "topk":
            return [f"r = tuple(torch.topk(a, {k}))", f"torch.topk(a, {k}, out=(out, pos))"]


def torch_writes(job):
    ax, w = job.Axis, job.shape[-1]
    spread = f"i.view({[-1 if d == ax else 1 for d in range(len(job.shape))]}).expand(shape)"
    match job.Family, job.Verb:
        case "slice", "set":
            return [f"a[{job.cut}].copy_(v)"]
        case "slice", "fill":
            return [f"a[{job.cut}].fill_(x)"]
        case "gather", "set":
            return [f"a[{job.lead}i] = v", f"a.index_copy_({ax}, i, v)", f"a.scatter_({ax}, {spread}, v)"]
        case "gather", "add":
            return ["a.index_add_(0, i, v)", "a.index_put_((i,), v, accumulate=True)", f"a.scatter_add_(0, {spread}, v)"]
        case "pick", "set":
            return [f"a.scatter_({ax}, i, v)", "a.put_(i + base, v)"]
        case "outer", "set":
            return ["a[i[:, None], j] = v", f"a.put_((i * {w})[:, None] + j, v)"]
        case "mask", "set":
            return ([f"a[{job.lead}m] = v", f"a2.index_copy_({ax}, mf.nonzero().view(-1), v)"]
                    + (["a.masked_scatter_(m, v)"] if job.elements else []))
        case "mask", "fill":
            return ["a[m] = x", "a.masked_fill_(m, x)", "torch.where(m, x0, a, out=a)"]


def indexing_spellings(job):
    reads, writes = (torch_reads, torch_writes) if LIBRARY == "PyTorch" else (numpy_reads, numpy_writes)
    codes = reads(job) if job.Verb == "get" else writes(job)
    if job.IndexType == "int64":
        return codes
    widen = "{0}8 = {0}.long(); " if LIBRARY == "PyTorch" else "{0}8 = {0}.astype(np.intp); "
    prefix = "".join(widen.format(name) for name in ("ij" if job.Family in ("pairs", "outer") else "i"))
    widened = [prefix + re.sub(r"\b([ij])\b", r"\g<1>8", code) for code in codes]
    if LIBRARY == "PyTorch" and job.IndexType == "uint8":  # which it takes for a mask
        return widened
    # PyTorch 2.14's gather gives wrong answers for an expanded int32 index.
    return [code for code in codes if ".expand(" not in code] + widened


def indexing_names(job, arrays):
    """The names that a spelling may use. Nothing here depends on the index's values."""
    dtype = {"cast": "float32", "nonzero": "int64"}.get(job.Family, job.Type)
    a = arrays["a"].transpose(job.Axes) if job.Axes else arrays["a"]
    n = dict(arrays, a=a, out=empty(job.result, dtype), x0=np.array(job.Scalar, job.Type))
    n.update({name + "f": arrays[name].reshape(-1) for name in "amv" if name in arrays})
    if job.Family in ("pairs", "mask"):  # a, with the indexed axes merged
        n["a2"] = a.reshape(a.shape[:job.Axis] + (-1,) + a.shape[job.Axis + (job.Span or 2):])
    if job.Family in ("pick", "topk"):
        n["rows"] = np.arange(a.shape[0])[:, None] if job.last else np.arange(a.shape[1])
        n["base"] = n["rows"] * (a.shape[1] if job.last else 1)
        n["pos"] = empty(job.result, "int64")
    for axis in job.forward()[1]:
        n["backward"] = np.arange(job.result[axis])[::-1].copy()
    if LIBRARY == "PyTorch":
        n = {name: torch.from_numpy(array) for name, array in n.items()}
        return dict(n, torch=torch, x=job.Scalar, shape=job.result, dtype=n["out"].dtype, key=job.key)
    return dict(n, np=np, x=n["x0"][()], shape=job.result, dtype=n["out"].dtype, key=job.key)


def indexing_answer(job, scope, buffer):
    """The bytes that a spelling has left, to compare with the ones sent."""
    if job.Verb != "get":
        return as_bytes(buffer)
    r = scope.get("r", (scope["out"], scope["pos"]) if job.Family == "topk" else scope.get("out"))
    if job.Family == "topk":
        return np.concatenate([as_bytes(np.asarray(part)) for part in r])
    r = np.stack(r, 1) if isinstance(r, tuple) else np.asarray(r)
    return as_bytes(r) if r.shape == job.result else None
