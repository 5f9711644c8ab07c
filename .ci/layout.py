#!/usr/bin/env python3
"""Checks that includes point one way, and that no test is left out of the build."""
import functools
import pathlib
import re
import sys

ROOT = pathlib.Path(__file__).resolve().parent.parent


def rows():
    """The rows of the table of folders in the manual, which is the one list of them."""
    table = (ROOT / "docs/architecture.md").read_text().split("## Folders")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", table, re.M)
    return {folder: row for row, cell in enumerate(cells) for folder in re.findall(r"`(\w+)`", cell)}


def folder_of(path):
    """Nothing for a public header, which counts as what it includes."""
    match = re.match(r"(?:lib|include/par/detail)/([^/]+)", path)
    return match and match[1]


def includes_of(path):
    for bracket, name in re.findall(r'^#include (["<])(.*)[">]', (ROOT / path).read_text(), re.M):
        if bracket == '"' or name.startswith("par/"):
            yield ("lib/" if bracket == '"' else "include/") + name


@functools.cache
def folders_behind(path):
    if path == "include/par/config.hpp":
        return set()
    if folder_of(path):
        return {folder_of(path)}
    return {"base"}.union(*map(folders_behind, includes_of(path)))


def wrong_includes():
    row = rows()
    for file in sorted([*ROOT.glob("lib/**/*.[ch][pu]*"), *ROOT.glob("include/par/detail/**/*.hpp")]):
        path = file.relative_to(ROOT).as_posix()
        own = folder_of(path)
        if own not in row:
            yield f"{path}: its folder is not in docs/architecture.md"
            continue
        for included in includes_of(path):
            for other in folders_behind(included) - {own}:
                if row.get(other, len(row)) >= row[own]:
                    yield f"{path}: {included} brings {other}, which {own} may not use"


def unused_tests():
    for file in sorted(ROOT.glob("tests/**/*.cpp")):
        folder = file.parent
        lists = [*folder.glob("*.cmake"), *folder.glob("CMakeLists.txt"), *folder.glob("check")]
        named = re.compile(rf"\b{file.stem}(\.cpp|;)")
        if folder.name not in ("misuse", "support") and not any(named.search(each.read_text()) for each in lists):
            yield f"{file.relative_to(ROOT)}: nothing in its folder builds it"


problems = [*wrong_includes(), *unused_tests()]
sys.exit("\n".join(problems) or 0)
