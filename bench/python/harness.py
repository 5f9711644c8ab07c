"""Times Python peers the way that harness/contest.cpp times the others, and prints the same lines."""
import json
import statistics
import sys
import time


def is_wanted(work):
    return len(sys.argv) < 2 or any(part in work for part in sys.argv[1:])


def measure(work, size, moved_bytes, peer, run, wait, is_right):
    """`is_right(run)` spoils the output, calls `run` once and checks the output."""

    def seconds_each(runs):
        start = time.perf_counter()
        for _ in range(runs):
            run()
        wait()
        return (time.perf_counter() - start) / runs

    seconds_each(2)
    batch = 1
    while (estimate := seconds_each(batch)) * batch < 5e-3:
        batch *= 2
    times = [seconds_each(batch) for _ in range(5 if estimate > 0.05 else 15)]
    report(work, size, moved_bytes, peer, times, bool(is_right(lambda: seconds_each(1))))


def report(work, size, moved_bytes, peer, times, correct):
    low, median, high = statistics.quantiles(times)
    result = {"work": work, "size": size, "bytes": moved_bytes, "peer": peer, "seconds": median,
              "spread": (high - low) / median, "correct": correct}
    print(json.dumps(result), flush=True)
    print(f"{work:24} {size:11}  {peer:22} {median * 1e6:11.2f} us{'' if correct else '  WRONG RESULT'}", file=sys.stderr)
