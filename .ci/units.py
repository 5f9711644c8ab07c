"""A build's units, with those of one kind joined, since their headers take longer to check than they do."""
import json
import os
import pathlib
import re
import shlex

ROOT = pathlib.Path(__file__).resolve().parent.parent


def units(build):
    """Yields each source, the flags that say what it means, and its whole command.

    The build has to be Ninja's, since make hides nvcc's include flags in response files.
    """
    for entry in json.loads(pathlib.Path(build, "compile_commands.json").read_text()):
        flags = re.findall(r" (-[ID]\S+|-isystem[ =]\S+|-fopenmp)", entry["command"])
        yield entry["file"], shlex.split(" ".join(flags).replace("-isystem=", "-isystem ")), entry["command"]


def kind_of(unit):
    if re.search(r"/units/test_\w+\.cpp$", unit):
        return "suites"
    folder = os.path.relpath(os.path.dirname(unit), ROOT)
    return folder.replace("/", "_") if folder in ("examples", "bench/cpu", "bench/gpu") else None


def joined_text(kind, members):
    if kind == "suites":
        return "".join(f'#include "{each}"\n' for each in members)
    # Each program gets a namespace. Its headers come first, and so stay outside.
    texts = (pathlib.Path(each).read_text() for each in members)
    headers = [line for text in texts for line in re.findall(r"^#(?:include|if|else|endif).*\n", text, re.M)]
    # There, main is a function like any other, but may still end without a return.
    if kind == "examples":
        headers.append('#pragma GCC diagnostic ignored "-Wreturn-type"\n#pragma nv_diag_suppress 940\n')
    own_suite = "" if kind == "examples" else "namespace bench { using namespace ::bench; void suite(); }\n"
    return "".join(headers) + "".join(f'namespace program_{number} {{\n{own_suite}#include "{each}"\n}}\n'
                                      for number, each in enumerate(members))


def joined(jobs, folder, most=None):
    """Takes and yields (source, flags). A joined unit has `most` members, and is written into `folder`."""
    groups = {}
    for unit, flags in jobs:
        groups.setdefault((kind_of(unit), None if kind_of(unit) else unit, *flags), []).append(unit)
    for (kind, _, *flags), all_members in groups.items():
        step = most if most and kind == "suites" else len(all_members)
        for members in (all_members[first:first + step] for first in range(0, len(all_members), step)):
            if len(members) == 1:
                yield members[0], flags
                continue
            unit = pathlib.Path(folder, f"{kind}_with_{os.path.basename(members[0])}")
            unit.write_text(joined_text(kind, members))
            yield str(unit), [*flags, f"-I{os.path.dirname(members[0])}"]
