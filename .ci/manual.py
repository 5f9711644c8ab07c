#!/usr/bin/env python3
"""Checks that the manual's index has every public name under a header that declares it, and that its links lead somewhere."""
import concurrent.futures
import pathlib
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator

ROOT = pathlib.Path(__file__).resolve().parent.parent
NAMESPACES = ("edge", "jit", "mpi")


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def declared_by(header: str) -> set[str]:
    """The names that a program gets by including it."""
    flags = ["clang++-19", "-std=c++20", f"-I{ROOT}/include", "-I/usr/local/cuda/include/cccl", "-I/usr/include/opencv4",
             *shlex.split(output_of("pkg-config", "--cflags", "eigen3", "ompi-cxx")), "-w", "-xc++", str(ROOT / "include" / header)]
    declarations = output_of(*flags, "-fsyntax-only", "-Xclang", "-ast-list").replace("host_only::", "")
    # A capital starts a template's parameter.
    names = re.findall(rf"^par::((?:(?:{'|'.join(NAMESPACES)})::)?[a-z]\w*)$", declarations, re.MULTILINE)
    macros = re.findall(r"^#define (PAR_(?!DETAIL)\w+)", output_of(*flags, "-E", "-dM"), re.MULTILINE)
    return {*names, *macros} - {*NAMESPACES, "detail", "host_only"}


def index_faults() -> Iterator[str]:
    rows = re.findall(r"`<(par/\w+\.hpp)>` \| (.*) \|", (ROOT / "docs/index.md").read_text())
    headers = {header for header, _ in rows}
    included = "".join((ROOT / "include" / header).read_text() for header in headers)
    # A header that none of the index's includes would otherwise hide its names.
    headers |= {f"par/{path.name}" for path in (ROOT / "include/par").glob("*.hpp") if f"<par/{path.name}>" not in included}
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        declared = dict(zip(headers, pool.map(declared_by, headers), strict=True))
    listed = {(header, name) for header, names in rows for name in re.findall(r"`(.*?)`", names)}
    for header, name in sorted(listed):
        if name not in declared[header]:
            yield f"docs/index.md: <{header}> does not declare {name}"
    for name in sorted(set().union(*declared.values()) - {name for _, name in listed}):
        yield f"docs/index.md lacks {name}"


def anchors_of(page: pathlib.Path) -> set[str]:
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def link_faults() -> Iterator[str]:
    """The package has these pages and the rest of docs/, so a link may lead nowhere else."""
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    installed = {*pages, *ROOT.glob("docs/*")}
    for page in pages:
        prose = re.sub(r"```.*?```|<!--.*?-->|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
            target = (page.parent / path).resolve() if path else page
            if target not in installed or (anchor and anchor not in anchors_of(target)):
                yield f"{page.relative_to(ROOT)}: the link to {path}#{anchor} leads nowhere"


sys.exit("\n".join([*index_faults(), *link_faults()]) or None)
