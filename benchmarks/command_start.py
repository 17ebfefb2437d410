"""Compares `match` on one error, from start to end, with another checkout's.

    python -m benchmarks.command_start OTHER_CHECKOUT [--rounds 15]

Each checkout has a local base of its own, with the starter bugs. They take turns, so that a busy moment slows
them alike. Both run from compiled modules, as an installed copy does.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

_ERROR = (
    b"Error: Provider produced inconsistent result after apply\nRoot resource was present, but now absent."
)
_ANSWERED = (0, 3, 4)


class Seconds(NamedTuple):
    clock: float
    processor: float


def run(checkout: Path, folder: Path, *arguments: str) -> Seconds:
    environment = os.environ | {
        "KB_DATA_DIR": str(folder),
        "DATABASE_URL": "",
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(folder / "compiled"),
    }
    command = [sys.executable, str(checkout / "manage.py"), *arguments]
    started, used_before = time.perf_counter(), _children_processor_time()
    ended = subprocess.run(command, input=_ERROR, env=environment, capture_output=True, check=False)
    if ended.returncode not in _ANSWERED:
        raise SystemExit(ended.stderr.decode())
    return Seconds(time.perf_counter() - started, _children_processor_time() - used_before)


def _children_processor_time() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other_checkout", type=Path)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as own, tempfile.TemporaryDirectory() as other:
        bases = [(Path(__file__).parent.parent, Path(own)), (options.other_checkout, Path(other))]
        for base in bases:
            run(*base, "load_starter")
            run(*base, "match")
        rounds = [[run(*base, "match") for base in bases] for _ in range(options.rounds)]
    print(f"{'median, in ms':16}{'this':>8}{'other':>8}{'ratio':>8}   load average {os.getloadavg()[0]:.1f}")
    for name in Seconds._fields:
        this, that = (statistics.median(getattr(each[side], name) for each in rounds) for side in (0, 1))
        print(f"{name:16}{1000 * this:8,.0f}{1000 * that:8,.0f}{this / that:8.2f}")


if __name__ == "__main__":
    main()
