"""How long nvcc takes over the vector add, written with par and with Thrust."""
import os
import pathlib
import shutil
import subprocess
import sys
import timeit

from harness import is_wanted, report

WORK = "nvcc on the vector add"
bench = pathlib.Path(__file__).resolve().parent.parent
nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
if nvcc is None:
    print("nvcc is not installed, so its time is left out", file=sys.stderr)
elif is_wanted(WORK):
    for peer in ("par", "Thrust"):
        command = [nvcc, "-O3", "-std=c++20", "--extended-lambda", "--expt-relaxed-constexpr", "-arch=sm_90", "-c",
                   f"-I{bench.parent / 'include'}", bench / "compile" / f"with_{peer.lower()}.cu", "-o", os.devnull]
        report(WORK, 1, 0, peer, timeit.repeat(lambda: subprocess.run(command, check=True), number=1, repeat=3), True)
