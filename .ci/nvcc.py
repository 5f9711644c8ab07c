#!/usr/bin/env python3
"""Takes every GPU unit of a CUDA build through nvcc's front end, and par's check of what a GPU would run.

Examples go on to PTX, and their host code is parsed. The suites would take twice as long for that.

    nvcc.py <build> <a build whose units are left out, since it compiles them itself>
"""
import concurrent.futures
import os
import shlex
import subprocess
import sys
import tempfile
import time

from units import joined, units

CHECKED_NVCC = os.path.abspath(os.path.join(os.path.dirname(__file__), "../cmake/ParCheckedNvcc.cmake"))


def check(job):
    unit, command = job
    start = time.monotonic()
    checker = ["cmake", "-P", CHECKED_NVCC, "--"] if "dropped_body" not in unit else []
    is_suite = "test_" in os.path.basename(unit)
    phases = ["-fatbin", "--fdevice-syntax-only"] if is_suite else ["-c", "-Xcompiler=-fsyntax-only"]
    result = subprocess.run([*checker, *command, *phases, unit, "-o", os.devnull], cwd=sys.argv[1],
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    print(("FAILED " if result.returncode else "clean  ") + f"{os.path.relpath(unit)}, {time.monotonic() - start:.0f} s")
    print(result.stdout, end="", flush=True)
    return result.returncode == 0


built = {os.path.basename(unit) for unit, _, _ in units(sys.argv[2]) if "/units/" in unit}
commands = [(unit, shlex.split(command)) for unit, _, command in units(sys.argv[1]) if os.path.basename(unit) not in built]
jobs = [(unit, words[:min(words.index("-c"), words.index("-o"))]) for unit, words in commands if words[0].endswith("nvcc")]
with tempfile.TemporaryDirectory() as folder, concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
    sys.exit(0 if jobs and all(list(pool.map(check, joined(jobs, folder, most=4)))) else 1)
