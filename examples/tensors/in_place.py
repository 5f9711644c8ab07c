#!/usr/bin/env python3
"""Runs a par loop in place on a PyTorch tensor, a CuPy array and a NumPy array, and hands each an array of par's.

    python3 examples/tensors/in_place.py build/examples/tensors/libtensor_loops.so
"""
import contextlib
import ctypes
import importlib.util
import os
import sys
from ctypes import byref, c_char_p, c_void_p, py_object

if len(sys.argv) != 2 or not os.path.isfile(sys.argv[1]):
    sys.exit(__doc__)
loops = ctypes.CDLL(os.path.abspath(sys.argv[1]))
loops.loop_stream.restype = loops.scale_rows.restype = loops.times_table.restype = c_char_p
loops.bytes_moved.restype = ctypes.c_longlong

CAPSULE_NAME = b"dltensor"
CPU, CUDA = 1, 2
open_capsule = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
make_capsule = ctypes.PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", ctypes.pythonapi))


def check(failure):
    if failure:
        raise RuntimeError(failure.decode())


def loop_stream():
    stream = c_void_p()
    check(loops.loop_stream(byref(stream)))
    return stream.value


def scale_rows(tensor):
    on_host = tensor.__dlpack_device__()[0] == CPU
    # The producer makes par's stream wait for its own.
    capsule = tensor.__dlpack__(stream=None if on_host else loop_stream())
    check(loops.scale_rows(c_void_p(open_capsule(capsule, CAPSULE_NAME))))


class TimesTable:
    """An array that par makes, for any library's from_dlpack."""

    def __init__(self, size):
        self.size = size

    def __dlpack_device__(self):
        return (CUDA if loop_stream() else CPU, 0)

    def __dlpack__(self, stream=None, **_):
        tensor = c_void_p()
        check(loops.times_table(self.size, c_void_p(stream), byref(tensor)))
        return make_capsule(tensor, CAPSULE_NAME, None)


def show(name, library, side_stream, **place):
    size = 512
    with side_stream:
        for dtype in (library.float32, library.float16):
            values = library.ones((size, size), dtype=dtype, **place)
            wanted = library.ones((size, size), dtype=dtype, **place)
            wanted[:, ::2] *= library.arange(1, size // 2 + 1, dtype=dtype, **place)
            scale_rows(values[:, ::2].T)
            if not (values == wanted).all():
                sys.exit(f"{name}: the {dtype} values are wrong")
        counts = library.arange(size, dtype=library.float32, **place)
        if not (library.from_dlpack(TimesTable(size)) == counts[:, None] * counts).all():
            sys.exit(f"{name}: par's array is wrong")
    print(f"{name}: right in float32 and float16, with {loops.bytes_moved()} bytes copied")


wanted_libraries = ["torch", "cupy"] if loop_stream() else ["numpy"]
found = {name: importlib.import_module(name) for name in wanted_libraries if importlib.util.find_spec(name)}
if not found:
    sys.exit("skipped: install " + " or ".join(wanted_libraries))
if torch := found.get("torch"):
    show("PyTorch", torch, torch.cuda.stream(torch.cuda.Stream()), device="cuda")
if cupy := found.get("cupy"):
    show("CuPy", cupy, cupy.cuda.Stream(non_blocking=True))
if numpy := found.get("numpy"):
    show("NumPy", numpy, contextlib.nullcontext())
