"""Time each task beside its peers, on one thread: `python -m tests.benchmarks [TASK...] [--out FILE]`."""

import argparse
import importlib
import os
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from tests.benchmarks.harness import REAL, PeerMissingError, Timed

TASKS = sorted(path.stem for path in (Path(__file__).parent / "tasks").glob("[a-z]*.py"))
COLUMNS = ["task", "peer", "peer_seconds", "our_seconds", "ratio", "same_answer"]


def timed(function):
    started = time.perf_counter()
    answer = function()
    return answer if isinstance(answer, Timed) else Timed(answer, time.perf_counter() - started)


def typical(function):
    """The median of up to five calls, as many as fit in about two seconds."""
    calls = [timed(function)]
    while len(calls) < 5 and sum(call.seconds for call in calls) < 2:
        calls.append(timed(function))
    return Timed(calls[0].answer, statistics.median(call.seconds for call in calls))


def race(task):
    contest = importlib.import_module(f"tests.benchmarks.tasks.{task}").contest()
    first, ours = timed(contest.ours), typical(contest.ours)
    row = {
        "task": task,
        "our_seconds": ours.seconds,
        "compile_seconds": max(0, first.seconds - ours.seconds),
        "data": "real" if REAL and "simulated" not in contest.work else "simulated",
        "work": contest.work,
    }
    try:
        runs = [(peer, typical(peer.run)) for peer in contest.peers]
    except PeerMissingError:
        return row | {"peer": f"{contest.peers[0].name} (skipped: R or its packages are missing)"}
    peer, run = min(runs, key=lambda pair: pair[1].seconds / pair[0].share)
    agreements = [bool(other.agrees(ours.answer, theirs.answer)) for other, theirs in runs if other.agrees]
    return row | {
        "peer": peer.name,
        "peer_seconds": run.seconds / peer.share,
        "ratio": run.seconds / peer.share / ours.seconds,
        "same_answer": bool(agreements) and all(agreements),
        "peer_share_timed": peer.share,
    }


def peak_megabytes():
    status = Path("/proc/self/status")
    return int(re.search(r"VmHWM:\s+(\d+)", status.read_text())[1]) / 1024 if status.exists() else None


def grow(task):
    """Our side alone at two sizes. Peak memory is the whole process's, data and libraries included."""
    workload = importlib.import_module(f"tests.benchmarks.tasks.{task}").workload
    row = {}
    for scale in (1, 10):
        work = workload(scale)
        if scale == 1:
            work()
        row |= {f"seconds_{scale}x": timed(work).seconds, f"peak_mb_{scale}x": peak_megabytes()}
    return row


def in_new_process(function, task):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, task).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=", ".join(TASKS))
    parser.add_argument("--out", type=Path, default=Path("reports/benchmarks.csv"))
    parser.add_argument("--no-growth", action="store_true", help="leave out the ten times larger size")
    args = parser.parse_args()
    if unknown := set(args.tasks) - set(TASKS):
        parser.error(f"unknown tasks: {', '.join(unknown)}")
    threads = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
    os.environ.update(dict.fromkeys(threads, "1"))

    import pandas as pd

    # The workers import these by name, which they cannot do from `__main__`.
    from tests.benchmarks.__main__ import grow, race

    rows = []
    for task in args.tasks or TASKS:
        # An empty numba cache makes the first call pay for compiling, as on a new machine.
        with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
            rows.append(in_new_process(race, task) | ({} if args.no_growth else in_new_process(grow, task)))
        print(pd.Series(rows[-1]).to_string(), end="\n\n", flush=True)
    table = pd.DataFrame(rows)
    if args.tasks and args.out.is_file():
        table = pd.concat([pd.read_csv(args.out), table]).drop_duplicates("task", keep="last").sort_values("task")
    table.reindex(columns=list(dict.fromkeys([*COLUMNS, *table]))).to_csv(args.out, index=False, float_format="%.4g")
    return 1 if any(row.get("same_answer") is False for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
