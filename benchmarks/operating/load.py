"""Many clients match, browse and write: before an import, during it, and after it.

    python -m benchmarks.operating.load [--database sqlite] [--clients 32] [--seconds 20]

The server says how long each write waited for a thread and for the writer's lock. The rest of its time is
its own work, slowed by all that shares the processors: compare it with the time of a write alone.
"""

import argparse
import sqlite3
import time
from contextlib import closing

import numpy as np
import psycopg

from benchmarks.operating.bases import new_base, write_bugs
from benchmarks.operating.traffic import Traffic
from tests.operating.bases import DATABASES, Base

_FIRST_BUGS = 1000
_FASTEST_IMPORT = 1500  # Bugs a second. The file must outlast the clients.
_IMPORTED_WHILE_STARTING = 2000  # By then the import has started its other processes.
_SHORT_PHASE_SECONDS = 3
_STRETCHES = 5


def _free_share_of_a_core() -> float:
    """What a thread gets while the benchmark rests. If it is well under 1, other work sets the times."""
    started, used_before = time.monotonic(), time.thread_time()
    while time.monotonic() - started < 0.5:
        pass
    return (time.thread_time() - used_before) / (time.monotonic() - started)


def trial(database: str, clients: int, seconds: int) -> None:
    """The calm traffic runs on both sides of the import, so that a drift in the machine's speed evens out."""
    with new_base(database, _FIRST_BUGS) as base:
        write_bugs(more := base.folder / "more.jsonl", _FASTEST_IMPORT * (seconds + 5), "more")
        free_before = _free_share_of_a_core()
        with base.serving() as url:
            warm_up, alone, calm, busy = (Traffic(base, url) for _ in range(4))
            _flow(warm_up, clients, _SHORT_PHASE_SECONDS)
            _flow(alone, 1, _SHORT_PHASE_SECONDS)
            _flow(calm, clients, seconds / 2)
            with base.running("import_bugs", more) as importing:
                while _imported(base) < _IMPORTED_WHILE_STARTING and importing.poll() is None:
                    time.sleep(0.1)
                undisturbed = _import_rate(base, _SHORT_PHASE_SECONDS)
                with busy.flowing(clients):
                    rates = [_import_rate(base, seconds / _STRETCHES) for _ in range(_STRETCHES)]
                assert importing.poll() is None, base.log()
            _flow(calm, clients, seconds / 2)
        print(f"{database}, {clients} clients")
        print(f"  free share of a core: {free_before:.0%} before, {_free_share_of_a_core():.0%} after")
        _compare(calm, busy)
        print(f"  a write alone, median in ms: {1000 * np.median(alone.times['write'] or [np.nan]):.0f}")
        stretches = ", ".join(f"{rate:,.0f}" for rate in rates)
        print(f"  bugs imported a second: {undisturbed:,.0f} alone; beside the clients {stretches}")
        # The audit holds the write lock, so the server has been stopped.
        print(f"  {busy.audit()}; failed without the import: {calm.failures or 0}", flush=True)


def _flow(traffic: Traffic, clients: int, seconds: float) -> None:
    with traffic.flowing(clients):
        time.sleep(seconds)


def _import_rate(base: Base, seconds: float) -> float:
    before, started = _imported(base), time.monotonic()
    time.sleep(seconds)
    return (_imported(base) - before) / (time.monotonic() - started)


def _imported(base: Base) -> int:
    count = "SELECT count(*) FROM kb_bug WHERE external_id LIKE 'more-%'"
    if base.cluster:
        with psycopg.connect(base.cluster.url) as server:
            return int(server.execute(count).fetchall()[0][0])
    with closing(sqlite3.connect(base.folder / "kb.sqlite3")) as file:
        return int(file.execute(count).fetchone()[0])


def _compare(calm: Traffic, busy: Traffic) -> None:
    print(f"  {'times in ms':30}{'no import':>10}{'import':>10}{'ratio':>8}")
    figures = [_figures(calm), _figures(busy)]
    for name in figures[0]:
        without, during = (each[name] for each in figures)
        print(f"  {name:30}{without:10,.0f}{during:10,.0f}{during / max(without, 1):8.2f}")


def _figures(traffic: Traffic) -> dict[str, float]:
    def percentile(seconds: list[float], rank: int) -> float:
        return 1000 * float(np.percentile(seconds, rank))

    return {
        "requests a second": traffic.outcomes.total() / traffic.seconds,
        **{f"{kind}, p95": percentile(traffic.times[kind], 95) for kind in sorted(traffic.times)},
        "write, slowest": percentile(traffic.times["write"], 100),
        "  longest wait for a thread": percentile(traffic.waits["thread"], 100),
        "  longest wait for the lock": percentile(traffic.waits["lock"], 100),
        "  the rest, median": percentile(traffic.waits["rest"], 50),
        "  the rest, longest": percentile(traffic.waits["rest"], 100),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, nargs="*", default=DATABASES)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=int, default=20, help="with the import, and as long without")
    options = parser.parse_args()
    for database in options.database:
        trial(database, options.clients, options.seconds)


if __name__ == "__main__":
    main()
