"""Rewrites the figures of the manual from a run.

    tables.py <results.json> <page>...

A table follows a comment that names its peers and its work: <!-- table: par; Thrust | sum f32; dot f32@1048576 -->
A number follows one that names a ratio of two peers' times, and is the largest among that work:
<!-- times: Thrust / par | sum f32 -->1.3, or <!-- percent: par / Thrust | sum f32 -->30 for how much longer it is.
A * ends the start of several names. The peer "lead" is the best other peer's time over par's, and
<!-- mean lead: CPU Basic *; CPU NAS * -->1.50 is its geometric mean over all that work. "median lead" is its median.
"""
import fnmatch
import json
import pathlib
import re
import statistics
import sys


def size_text(size):
    return f"2^{size.bit_length() - 1}" if size > 4096 and size & (size - 1) == 0 else f"{size:,}"


def cell(line):
    if line is None:
        return ""
    unit, scale = next((each for each in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)) if line["seconds"] >= each[1] * 0.9995), ("ns", 1e-9))
    figure = f"{line['seconds'] / scale:.3g}\N{NO-BREAK SPACE}{unit}"
    return figure + (f"\N{NO-BREAK SPACE}±{50 * line['spread']:.0f}%" if line["spread"] >= 0.1 else "")


def cases(works):
    """Each work and size that the text names, with the line of each peer."""
    for pattern, _, only in (each.strip().partition("@") for each in works.split(";")):
        for work in fnmatch.filter(dict.fromkeys(line["work"] for line in results), pattern):
            lines = [line for line in results if line["work"] == work]
            for size in [int(only)] if only else sorted({line["size"] for line in lines}):
                yield work, size, {line["peer"]: line for line in lines if line["size"] == size}


def best_other(lines):
    return min((line for peer, line in lines.items() if not peer.startswith("par")), key=lambda line: line["seconds"])


def lead(lines):
    return best_other(lines)["seconds"] / lines["par"]["seconds"]


def average_lead(match):
    average = statistics.geometric_mean if match[2] == "mean" else statistics.median
    return f"{match[1]}{average([lead(lines) for _, _, lines in cases(match[3])]):.2f}"


def machine_of(works):
    """A table compares the times of one machine."""
    devices = {line["device"] for _, _, lines in cases(works) for line in lines.values() if "device" in line}
    if len(devices) != 1:
        sys.exit(f"the table of {works} has {len(devices)} devices: {devices}")
    return re.sub(r"CPU \((.*)\)", r"\1", devices.pop()).replace("(R)", "").replace(" Processor", "").replace(" 80GB HBM3", "")


def table(match):
    peers = [name.strip() for name in match[2].split(";")]
    rows = [[f"On {machine_of(match[3])}", "Size", *peers], ["---", "---:", *["---:"] * len(peers)]]
    rows += [[work, size_text(size), *(f"{lead(lines):.2f}" if peer == "lead" else cell(lines.get(peer)) for peer in peers)]
             for work, size, lines in cases(match[3])]
    return match[1] + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def figure(match):
    ratio = max(lines[match[3]]["seconds"] / lines[match[4]]["seconds"] for _, _, lines in cases(match[5]))
    return match[1] + (f"{ratio:.1f}" if match[2] == "times" else f"{100 * (ratio - 1):.0f}")


results = json.loads(pathlib.Path(sys.argv[1]).read_text())
for page in map(pathlib.Path, sys.argv[2:]):
    text = re.sub(r"(<!-- table: (.*) \| (.*) -->\n)(?:\|.*\n)*", table, page.read_text())
    text = re.sub(r"(<!-- (mean|median) lead: (.*?) -->)\d+\.\d+", average_lead, text)
    page.write_text(re.sub(r"(<!-- (times|percent): ([^|]*) / ([^|]*) \| (.*?) -->)-?\d+(?:\.\d+)?", figure, text))
