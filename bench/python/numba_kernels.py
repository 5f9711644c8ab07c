#!/usr/bin/env python3
"""Numba's side of bench/gpu/blocks.cu and bench/cpu/simulator.cpp.

    numba_kernels.py [gpu | simulator]

With no argument it runs both, each in a process of its own: Numba chooses its simulator when it is imported.
"""
import json
import os
import statistics
import subprocess
import sys
import time

MODES = ("gpu", "simulator")
if len(sys.argv) == 1:
    sys.exit(max(abs(subprocess.call([sys.executable, __file__, mode])) for mode in MODES))
if sys.argv[1] not in MODES:
    sys.exit(__doc__)
SIMULATED = sys.argv[1] == "simulator"
os.environ["NUMBA_ENABLE_CUDASIM"] = str(int(SIMULATED))

try:
    import numpy as np

    np.row_stack = np.vstack  # numba-cuda still uses the name that NumPy dropped
    from numba import cuda, float32
except ImportError as missing:
    print(f"skipped: {missing}", file=sys.stderr)
    sys.exit(0)
if not cuda.is_available():
    print("skipped: Numba finds no GPU", file=sys.stderr)
    sys.exit(0)

WIDTH, THREADS = 16, 256


@cuda.jit
def add(a, b, c):
    i = cuda.grid(1)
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


def report(work, size, moved, launch, inputs, wanted):
    """Times `launch(*inputs, output)` and prints a line of JSON. Returns whether the output was `wanted`."""
    arrays = [cuda.to_device(each) for each in (*inputs, np.full(wanted.shape, -1, np.float32))]

    def seconds_each(runs):
        start = time.perf_counter()
        for _ in range(runs):
            launch(*arrays)
        cuda.synchronize()
        return (time.perf_counter() - start) / runs

    seconds_each(1)
    batch = max(1, int(5e-3 / seconds_each(1)))
    low, median, high = statistics.quantiles(seconds_each(batch) for _ in range(3 if SIMULATED else 15))
    correct = bool(np.array_equal(arrays[-1].copy_to_host(), wanted))
    name = "simulator" if SIMULATED else cuda.get_current_device().name
    line = dict(work=work, size=size, bytes=moved, peer="Numba", seconds=median, spread=(high - low) / median,
                correct=correct, device=name.decode() if isinstance(name, bytes) else name)
    print(json.dumps(line), flush=True)
    return correct


def noise(*shape):
    return np.random.default_rng(len(shape)).integers(0, 8, shape, np.int8).astype(np.float32)


def time_product(work, size, n):
    a, blocks = noise(n, n), -(-n // WIDTH)
    return report(work, size, 0, product[(blocks, blocks), (WIDTH, WIDTH)], (a, a.T.copy()), a @ a.T)


def time_add(n):
    a = noise(n)
    return report("simulated add kernel", 3 * n, 0, add[n // THREADS, THREADS], (a, a + 1), 2 * a + 1)


def time_sum(count):
    values = noise(count)
    return report("block sum by halving", count, 4 * count, halve[count // THREADS, THREADS], (values,),
                  values.reshape(-1, THREADS).sum(axis=1))


if SIMULATED:
    results = [time_add(1 << 12), time_product("simulated tiled product", 32 * 32 * (2 * 32 // WIDTH + 1), 32)]
else:
    results = [time_product(f"tiled product {WIDTH}", n, n) for n in (1000, 4096)]
    results += [time_sum(count) for count in (1 << 22, 1 << 27)]
sys.exit(0 if all(results) else 1)
