#!/usr/bin/env python3
"""Runs clang-tidy on every unit of a CPU build, and on the sources that only a CUDA build has."""
import concurrent.futures
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import time

from units import ROOT, joined, units


def toolkit_of(build):
    """CMake asked nvcc for it. The nvcc on the PATH may be a script that lies somewhere else."""
    facts = next(pathlib.Path(build).glob("CMakeFiles/*/CMakeCUDACompiler.cmake")).read_text()
    return re.search(r'CMAKE_CUDA_COMPILER_TOOLKIT_ROOT "(.+)"', facts)[1]


def sources_of(unit):
    """A generated unit only includes others."""
    included = re.findall(r'^#include "(/.*)"', pathlib.Path(unit).read_text(), re.M)
    return set(included or [unit])


def check(job):
    unit, flags = job
    start = time.monotonic()
    result = subprocess.run(["clang-tidy-22", "--quiet", f"--config-file={ROOT}/.clang-tidy", unit, "--", "-std=c++20", *flags],
                            capture_output=True, text=True, check=False)
    print(("FAILED " if result.returncode else "clean  ") + f"{os.path.relpath(unit)}, {time.monotonic() - start:.0f} s", flush=True)
    print(result.stdout, end="", flush=True)
    return result.returncode == 0


toolkit = toolkit_of(sys.argv[-1])
with tempfile.TemporaryDirectory() as stand_ins:
    # Clang includes this header, which the toolkit no longer has.
    pathlib.Path(stand_ins, "texture_fetch_functions.h").touch()
    as_cuda = ["-x", "cuda", "--cuda-host-only", f"--cuda-path={toolkit}", "-Wno-unknown-cuda-version", f"-I{stand_ins}",
               "-isystem", f"{toolkit}/include/cccl"]
    jobs, seen = [], set()
    for build in sys.argv[1:]:
        for unit, flags, command in units(build):
            if not sources_of(unit) <= seen:
                seen |= sources_of(unit)
                jobs.append((unit, flags + (as_cuda if "nvcc" in command else [])))
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        sys.exit(0 if all(list(pool.map(check, sorted(joined(jobs, stand_ins))))) else 1)
