"""Times logs of 2.5 and 10 MB over HTTP, and reads the worker's peak memory. Linux only.

    python -m benchmarks.big_logs [--set FOLDER] [--logs FOLDER] [--bases DIR]

The base is --set. The pastes of --logs are joined into one more log.
"""

import argparse
import json
import re
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from itertools import count, cycle
from pathlib import Path

from benchmarks import labelled
from benchmarks.corpus import Corpus, Phrases
from benchmarks.kept_bases import imported
from benchmarks.serving import Server, serving

SIZES = (2_500_000, 10_000_000)


def logs(phrases: Phrases) -> dict[str, Callable[[int], str]]:
    """For each kind of log, what makes its nth piece. No two lines are the same."""

    def logged(number: int, level: str, message: str) -> str:
        request = uuid.UUID(int=phrases.random.getrandbits(128))
        stamp = f"2024-03-01T10:{number // 60 % 60:02}:{number % 60:02}.{number % 1000:03}Z"
        return f"{stamp} {level} [worker-{number % 9}] {message} request={request}"

    def event(number: int) -> str:
        level = "info" if number % 10 else "error"
        return json.dumps({"ts": 1709287200 + number / 7, "level": level, "msg": phrases(9), "n": number})

    return {
        "a service's log": lambda n: logged(n, "INFO" if n % 200 else "ERROR", phrases(7)) + "\n",
        "all errors": lambda n: logged(n, "ERROR", f"failed to {phrases(5)}") + "\n",
        "one line": lambda n: logged(n, "INFO", phrases(7)) + " ",
        "JSON lines": lambda n: event(n) + "\n",
        "very short lines": lambda n: f"ok {n} {phrases(1)}\n",
    }


def filled(size: int, pieces: Iterator[str]) -> str:
    taken = []
    while size > 0:
        taken.append(next(pieces)[:size])
        size -= len(taken[-1])
    return "".join(taken)


def peak_megabytes(server: Server) -> float:
    workers = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
    statuses = "".join(Path(f"/proc/{worker}/status").read_text() for worker in workers)
    return max(map(int, re.findall(r"VmHWM:\s+(\d+)", statuses))) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--set", type=Path)
    parser.add_argument("--logs", type=Path)
    parser.add_argument("--bases", type=Path, help="keep the imported base here, and use it again")
    arguments = parser.parse_args()
    kinds: dict[str, Iterator[str]] = {name: map(piece, count()) for name, piece in logs(Phrases(2)).items()}
    if arguments.logs:
        kinds["real logs, joined"] = cycle(each["text"] for each in labelled.read(arguments.logs, "queries"))
    corpus = Corpus.load(arguments.set)
    size = len(corpus.bugs)

    with tempfile.TemporaryDirectory() as scratch:
        settings = imported(corpus.bugs, (arguments.bases or Path(scratch)) / f"kb_benchmark_{size}")
        print(f"{'':20} 2.5 MB   10 MB  ratio  peak memory")
        for name, pieces in kinds.items():
            with serving(settings, "--workers=1") as server:
                server.match(corpus.queries[0]["text"])
                seconds = []
                for log in [filled(each, pieces) for each in SIZES]:
                    start = time.perf_counter()
                    server.match(log)
                    seconds.append(time.perf_counter() - start)
                small, large = seconds
                peak = peak_megabytes(server)
                print(f"{name:20} {small:4.2f} s  {large:4.2f} s  {large / small:5.1f}  {peak:8.0f} MB")


if __name__ == "__main__":
    main()
