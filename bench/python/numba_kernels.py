"""Numba's side of gpu/blocks.cu, and then of cpu/simulator.cpp."""
import os
import subprocess
import sys

from harness import is_wanted, measure

try:
    import numpy as np

    np.row_stack = np.vstack  # numba-cuda still uses the name that NumPy dropped
    from numba import cuda, float32
except ImportError as missing:
    print(f"skipped: {missing}", file=sys.stderr)
    sys.exit(0)

WIDTH, THREADS = 16, 256


@cuda.jit
def add(a, b, c):
    i = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x
    if i < c.size:
        c[i] = a[i] + b[i]


@cuda.jit
def product(a, b, c):
    tile_a = cuda.shared.array((WIDTH, WIDTH), float32)
    tile_b = cuda.shared.array((WIDTH, WIDTH), float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    x, y = cuda.grid(2)
    rows, columns, depth = c.shape[0], c.shape[1], a.shape[1]
    total = float32(0)
    for base in range(0, depth, WIDTH):
        tile_a[ty, tx] = a[y, base + tx] if y < rows and base + tx < depth else float32(0)
        tile_b[ty, tx] = b[base + ty, x] if x < columns and base + ty < depth else float32(0)
        cuda.syncthreads()
        for k in range(WIDTH):
            total += tile_a[ty, k] * tile_b[k, tx]
        cuda.syncthreads()
    if y < rows and x < columns:
        c[y, x] = total


@cuda.jit
def halve(values, partial):
    sums = cuda.shared.array(THREADS, float32)
    own, i = cuda.threadIdx.x, cuda.grid(1)
    sums[own] = values[i] if i < values.size else float32(0)
    cuda.syncthreads()
    half = THREADS // 2
    while half > 0:
        if own < half:
            sums[own] += sums[own + half]
        cuda.syncthreads()
        half //= 2
    if own == 0:
        partial[cuda.blockIdx.x] = sums[0]


def time_kernel(work, size, moved_bytes, launch, inputs, wanted):
    """`launch(*inputs, output)` has to fill the output with `wanted`."""
    spoiled = np.full(wanted.shape, -1, np.float32)
    arrays = [cuda.to_device(each) for each in (*inputs, spoiled)]

    def is_right(run):
        arrays[-1].copy_to_device(spoiled)
        run()
        return np.array_equal(arrays[-1].copy_to_host(), wanted)

    measure(work, size, moved_bytes, "Numba", lambda: launch(*arrays), cuda.synchronize, is_right)


def noise(*shape):
    return np.random.default_rng(len(shape)).integers(0, 8, shape, np.int8).astype(np.float32)


def time_on_gpu():
    if is_wanted(work := f"tiled product {WIDTH}"):
        for n in (1000, 4096):
            a, blocks = noise(n, n), -(-n // WIDTH)
            time_kernel(work, n, 0, product[(blocks, blocks), (WIDTH, WIDTH)], (a, a.T.copy()), a @ a.T)
    if is_wanted(work := "block sum by halving"):
        for count in (1 << 22, 1 << 27):
            values = noise(count)
            time_kernel(work, count, 4 * count, halve[count // THREADS, THREADS], (values,),
                        values.reshape(-1, THREADS).sum(axis=1))


def time_on_simulator():
    if is_wanted(work := "simulated add kernel"):
        a = noise(1 << 12)
        time_kernel(work, 3 * a.size, 0, add[a.size // THREADS, THREADS], (a, a + 1), 2 * a + 1)


if os.environ.get("NUMBA_ENABLE_CUDASIM") == "1":
    time_on_simulator()
    sys.exit()
if cuda.is_available():
    time_on_gpu()
else:
    print("Numba finds no GPU, so only its simulator is timed", file=sys.stderr)
# Numba chooses its simulator when it is imported.
sys.exit(subprocess.call([sys.executable, *sys.argv], env={**os.environ, "NUMBA_ENABLE_CUDASIM": "1"}))
