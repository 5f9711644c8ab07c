"""Runs the benchmark programs in a folder, and the Python peers.

    collect.py <folder of programs> <folder for results> [parts of the names of work]...
"""
import json
import os
import pathlib
import subprocess
import sys

import chart

programs, out, wanted = pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]), sys.argv[3:]
commands = [[path] for path in sorted(programs.glob("bench_*")) if os.access(path, os.X_OK) and path.is_file()]
if any("gpu" in command[0].name for command in commands):
    scripts = sorted((pathlib.Path(__file__).parent / "python").glob("*.py"))
    commands += [[sys.executable, "-W", "ignore", path] for path in scripts if path.name != "harness.py"]

results, failed = [], []
for number, command in enumerate(commands, 1):
    print(f"[{number}/{len(commands)}] {command[-1].name}", file=sys.stderr, flush=True)
    done = subprocess.run([*command, *wanted], stdout=subprocess.PIPE, text=True, check=False)
    lines = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    if done.returncode != 0 or not all(line["correct"] for line in lines):
        failed.append(command[-1].name)
    results += lines
    (out / "results.json").write_text("[\n" + ",\n".join(map(json.dumps, results)) + "\n]\n")

if not results:
    sys.exit(f"No work has {wanted} in its name")
(out / "chart.svg").write_text(chart.draw(results))
print(f"Wrote {out / 'results.json'} and {out / 'chart.svg'}", file=sys.stderr)
sys.exit(f"These failed, or gave a wrong result: {', '.join(failed)}" if failed else 0)
