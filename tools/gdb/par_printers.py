"""gdb's printers for par's arrays, views, vectors and maps. They only read memory, so they move nothing, and work on a core file."""
import itertools
import math
import re
from collections.abc import Iterator

import gdb

ELSEWHERE = ", not read on the host since its last loop"
# A program's debug information often lacks par's inner types, so these are the bytes at which their members lie.
CONTROL_READABLE, CONTROL_COUNTED = 8, 25
VECTOR_OWNER = -16
TABLE_CAPACITY, TABLE_SIZE, TABLE_RECORD_UNITS, TABLE_ENTRIES = 0, 24, 40, 2304
# See raw_table.hpp and key_form.hpp.
LEADING_ENTRIES = 2
RECORD_PLACES = (1 << 40) - 1


def number_at(address: int, size: int = 8) -> int:
    return int.from_bytes(gdb.selected_inferior().read_memory(address, size), "little")


def host_address(handle: gdb.Value) -> int:
    """0 if the host's copy may be stale. A handle in a running body has no allocation as its owner, and holds the address."""
    data, owner = int(handle["to_"]["data"]), int(handle["to_"]["owner"])
    if owner == 0 or not number_at(owner + CONTROL_COUNTED, 1):
        return data
    start = number_at(owner + CONTROL_READABLE)
    return start and start + data


def pointer_to(kind: gdb.Type, address: int) -> gdb.Value:
    return gdb.Value(address).cast(kind.pointer())


class Elements:
    def __init__(self, title: str, first: gdb.Value, extents: list[int], strides: list[int]) -> None:
        self.title, self.first, self.extents, self.strides = title, first, extents, strides

    def to_string(self) -> str:
        is_elsewhere = int(self.first) == 0 and math.prod(self.extents) > 0
        return f"{self.title} of {' x '.join(map(str, self.extents))}{ELSEWHERE if is_elsewhere else ''}"

    def display_hint(self) -> str | None:
        return "array" if len(self.extents) == 1 else None

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        for position in range(math.prod(self.extents) if int(self.first) != 0 else 0):
            index = [position // math.prod(self.extents[axis + 1:]) % extent for axis, extent in enumerate(self.extents)]
            yield str(index), self.first[sum(at * stride for at, stride in zip(index, self.strides, strict=True))]


def for_handle(title: str, value: gdb.Value, kind: gdb.Type) -> Elements:
    shape, axes = value["shape_"], range(int(kind.template_argument(1)))
    extents = [int(shape["extent"]["on"][axis]) for axis in axes]
    strides = [int(shape["strides"]["on"][axis]) if title == "par::view" else math.prod(extents[axis + 1:]) for axis in axes]
    return Elements(title, pointer_to(kind.template_argument(0), host_address(value)), extents, strides)


def for_vector(title: str, value: gdb.Value, kind: gdb.Type) -> Elements:
    words = value["words_"]
    address = int(words["data"])
    # An unbound vector's tag has its top bit set, and the header before its elements starts with their owner, if any.
    if address != 0 and int(words["tag"]) >> 63 and (owner := number_at(address + VECTOR_OWNER)):
        address = number_at(owner + CONTROL_READABLE)
    return Elements(title, pointer_to(kind.template_argument(0), address), [int(words["size"])], [1])


class Table:
    def __init__(self, title: str, value: gdb.Value, kind: gdb.Type) -> None:
        storage = value["storage_"]
        self.title, self.is_map = title, title == "par::hash_map"
        self.key = kind.template_argument(0).strip_typedefs()
        self.is_scalar = self.key.code != gdb.TYPE_CODE_STRUCT or self.key.name in ("par::half", "par::bfloat16")
        self.value = kind.template_argument(1) if self.is_map else None
        self.start, self.records = host_address(storage["words"]), host_address(storage["records"])
        self.is_here = self.start != 0 and (self.records != 0 or number_at(self.start + TABLE_RECORD_UNITS) == 0)

    def to_string(self) -> str:
        return self.title + (f" of {number_at(self.start + TABLE_SIZE)}" if self.is_here else ELSEWHERE)

    def display_hint(self) -> str:
        return "map" if self.is_map else "array"

    def key_at(self, entry: int) -> gdb.Value:
        if self.is_scalar:
            return pointer_to(self.key, entry).dereference()
        word = number_at(entry)
        record = self.records + 8 * ((word & RECORD_PLACES) - 1)
        if "basic_string<" not in str(self.key):
            return pointer_to(self.key, record).dereference()
        start, length = (entry, word >> 56 & 7) if word >> 63 else (record + 8, number_at(record))
        return pointer_to(gdb.lookup_type("char").array(length - 1), start).dereference() if length else gdb.Value("")

    def items(self) -> Iterator[gdb.Value]:
        word_size = 4 if self.is_scalar and self.key.sizeof <= 4 else 8
        value_offset = max(word_size, self.value.alignof) if self.value is not None else word_size
        entry_size = value_offset * (1 + math.ceil(self.value.sizeof / value_offset)) if self.value is not None else word_size
        capacity = number_at(self.start + TABLE_CAPACITY)
        for number in itertools.chain([0], range(LEADING_ENTRIES, LEADING_ENTRIES + capacity)) if capacity else []:
            entry = self.start + TABLE_ENTRIES + number * entry_size
            word = number_at(entry, word_size)
            is_dead = not self.is_scalar and word >> 62 == 1 and word & RECORD_PLACES == 0
            if word != 0 and not is_dead:
                yield self.key_at(entry) if number != 0 else gdb.Value(bytes(self.key.sizeof), self.key)
                if self.value is not None:
                    yield pointer_to(self.value, entry + value_offset).dereference()

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        return ((str(number), item) for number, item in enumerate(self.items() if self.is_here else []))


def printer_for(value: gdb.Value) -> Elements | Table | None:
    kind = value.type.strip_typedefs().unqualified()
    match = re.fullmatch(r"(par::(array|view|vector|hash_map|hash_set))<.*>", kind.tag or "")
    if match is None:
        return None
    if match[2].startswith("hash"):
        return Table(match[1], value, kind)
    return (for_vector if match[2] == "vector" else for_handle)(match[1], value, kind)


gdb.pretty_printers.append(printer_for)
