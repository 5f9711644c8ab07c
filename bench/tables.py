"""Rewrites the tables of the performance page from a run.

    tables.py <results.json> <performance.md>

A table follows a comment that names its peers and its work: <!-- table: par; Thrust | sum f32; dot f32@1048576 -->
"""
import json
import pathlib
import re
import sys


def size_text(size):
    return f"2^{size.bit_length() - 1}" if size > 4096 and size & (size - 1) == 0 else f"{size:,}"


def cell(line):
    if line is None:
        return ""
    microseconds = line["seconds"] * 1e6
    figure = f"{microseconds:,.0f}" if microseconds >= 100 else f"{microseconds:.3g}"
    return figure + (f" ±{50 * line['spread']:.0f}%" if line["spread"] >= 0.1 else "")


def table(match):
    peers, works = ([name.strip() for name in part.split(";")] for part in match[2].split("|"))
    rows = [["Work", "Size", *peers], ["---", "---:", *["---:"] * len(peers)]]
    for work, _, only in (each.partition("@") for each in works):
        lines = {(line["size"], line["peer"]): line for line in results if line["work"] == work}
        for size in [int(only)] if only else sorted({size for size, _ in lines}):
            rows.append([work, size_text(size), *(cell(lines.get((size, peer))) for peer in peers)])
    return match[1] + "".join(f"| {' | '.join(row)} |\n" for row in rows)


results, page = json.loads(pathlib.Path(sys.argv[1]).read_text()), pathlib.Path(sys.argv[2])
page.write_text(re.sub(r"(<!-- table: (.*) -->\n)(?:\|.*\n)*", table, page.read_text()))
