"""Bases of made-up bugs."""

import json
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.corpus import Phrases
from tests.operating.bases import Base, empty_base


def write_bugs(path: Path, count: int, prefix: str) -> list[str]:
    """Returns their errors."""
    phrases = Phrases(seed=sum(prefix.encode()))
    errors = [phrases.error().format(n=number) for number in range(count)]
    with path.open("w") as file:
        for number, error in enumerate(errors):
            bug = {"id": f"{prefix}-{number}", "title": phrases(7), "body": f"{phrases(40)}\n\n{error}"}
            print(json.dumps(bug | {"product": "Widget", "affects": [f"2.{number % 9}.1"]}), file=file)
    return errors


@contextmanager
def new_base(database: str, bugs: int, disk: Path | None = None) -> Iterator[Base]:
    # Ending by an exception stops the servers, which a plain SIGTERM would leave running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with empty_base(database, disk) as base:
        base.errors = write_bugs(base.folder / "first.jsonl", bugs, "first")
        base.run("import_bugs", base.folder / "first.jsonl")
        yield base
