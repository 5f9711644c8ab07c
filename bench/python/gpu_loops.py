"""The loops of gpu/ in Numba, CuPy and PyTorch: whichever are installed."""
import importlib
import sys

from harness import is_wanted, measure


def optional(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"{name} is not installed, so it is left out", file=sys.stderr)
        return None


np = optional("numpy")
if np is None:
    sys.exit()
np.row_stack = np.vstack  # numba-cuda still uses this name, which NumPy dropped
cuda, cupy, torch = optional("numba.cuda"), optional("cupy"), optional("torch")
SIDE = 16384


# Whole-array forms. They serve CuPy and PyTorch, and on NumPy they give the right answers.
def add(xp, a, b, c):
    xp.add(a, b, out=c)


def increment(xp, a, b, c):
    c += 1


def heat(xp, a, b, c):
    c[1:-1, 1:-1] = 0.25 * (a[1:-1, :-2] + a[1:-1, 2:] + a[:-2, 1:-1] + a[2:, 1:-1])


def life(xp, a, b, c):
    around = (a[:-2, :-2] + a[:-2, 1:-1] + a[:-2, 2:] + a[1:-1, :-2] + a[1:-1, 2:] + a[2:, :-2] + a[2:, 1:-1]
              + a[2:, 2:])
    c[1:-1, 1:-1] = (around == 3) | ((around == 2) & (a[1:-1, 1:-1] == 1))


def transpose(xp, a, b, c):
    c[:] = a.T


def numba_kernels():
    @cuda.jit
    def add_kernel(a, b, c):
        i = cuda.grid(1)
        if i < c.size:
            c[i] = a[i] + b[i]

    @cuda.jit
    def increment_kernel(a, b, c):
        i = cuda.grid(1)
        if i < c.size:
            c[i] += c.dtype.type(1)

    @cuda.jit
    def heat_kernel(a, b, c):
        x, y = cuda.grid(2)
        if 0 < y < c.shape[0] - 1 and 0 < x < c.shape[1] - 1:
            c[y, x] = np.float32(0.25) * (a[y, x - 1] + a[y, x + 1] + a[y - 1, x] + a[y + 1, x])

    @cuda.jit
    def life_kernel(a, b, c):
        x, y = cuda.grid(2)
        if 0 < y < c.shape[0] - 1 and 0 < x < c.shape[1] - 1:
            around = (a[y - 1, x - 1] + a[y - 1, x] + a[y - 1, x + 1] + a[y, x - 1] + a[y, x + 1] + a[y + 1, x - 1]
                      + a[y + 1, x] + a[y + 1, x + 1])
            c[y, x] = around == 3 or (around == 2 and a[y, x] == 1)

    @cuda.jit
    def transpose_kernel(a, b, c):
        x, y = cuda.grid(2)
        if y < c.shape[0] and x < c.shape[1]:
            c[y, x] = a[x, y]

    return {add: add_kernel, increment: increment_kernel, heat: heat_kernel, life: life_kernel,
            transpose: transpose_kernel}


KERNELS = numba_kernels() if cuda else {}


def numba_launch(body, shape):
    if len(shape) == 1:
        return KERNELS[body][(shape[0] + 255) // 256, 256]
    return KERNELS[body][((shape[1] + 31) // 32, (shape[0] + 7) // 8), (32, 8)]


def peers(body, shape):
    """For each peer: its name, the way to the GPU and back, its wait, and its form of the body."""
    if cuda:
        yield "Numba", cuda.to_device, lambda d: d.copy_to_host(), cuda.synchronize, numba_launch(body, shape)
    if cupy:
        yield "CuPy", cupy.asarray, cupy.asnumpy, cupy.cuda.runtime.deviceSynchronize, lambda *x: body(cupy, *x)
    if torch:
        yield ("PyTorch", lambda h: torch.from_numpy(h).cuda(), lambda d: d.cpu().numpy(), torch.cuda.synchronize,
               lambda *x: body(torch, *x))


def values(shape, dtype, limit, seed):
    size = int(np.prod(shape))
    pattern = np.random.default_rng(seed).integers(0, limit, min(size, 1000003)).astype(dtype)
    return np.resize(pattern, size).reshape(shape)


def contest(work, body, shape, dtype, streams, times=1):
    if not is_wanted(work):
        return
    a, b = (values(shape, dtype, 2 if body is life else 97, seed) for seed in (0, 1))
    wanted = b.copy()
    body(np, a, b, wanted)
    for peer, upload, download, wait, call in peers(body, shape):
        arrays = [upload(a), upload(b), upload(b)]

        def run():
            for _ in range(times):
                call(*arrays)

        def is_right(once):
            arrays[2] = upload(b)
            once()
            return np.array_equal(download(arrays[2]), wanted)

        measure(work, a.size, a.nbytes * streams, peer, run, wait, is_right)


def on_numpy_arrays(work, size):
    if not cuda or not is_wanted(work):
        return
    a, b, c = (values((size,), np.float32, 97, seed) for seed in range(3))

    def is_right(once):
        c.fill(-1)
        once()
        return np.array_equal(c, a + b)

    launch = numba_launch(add, a.shape)
    measure(work, size, 3 * a.nbytes, "Numba, with copies", lambda: launch(a, b, c), cuda.synchronize, is_right)


contest("add u8", add, (1 << 30,), np.uint8, 3)
contest("add f32", add, (1 << 28,), np.float32, 3)
contest("increment u8", increment, (1 << 30,), np.uint8, 2)
contest("heat f32", heat, (SIDE, SIDE), np.float32, 2)
contest("life u8", life, (SIDE, SIDE), np.uint8, 2)
contest("transpose f32", transpose, (SIDE, SIDE), np.float32, 2)
contest("1024 launches", add, (1000,), np.float32, 0, times=1024)
on_numpy_arrays("add on vectors", 1 << 26)
