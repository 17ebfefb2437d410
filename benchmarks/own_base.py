"""Gives a benchmark a base of its own, opened in its own process, and prints its table of times."""

import os
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import django

from benchmarks.serving import timed

HEADINGS = f"{'':38} {'median':>7} {'p95':>7}  (ms)"


@contextmanager
def opened(parser: ArgumentParser, prepare: bool = True) -> Iterator[Namespace]:
    """Sets Django up, and gives the command's options. Models can be imported only from here on."""
    parser.add_argument("--database", help="URL of a database to fill and keep; by default a temporary one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {
            "DJANGO_SETTINGS_MODULE": "kb.settings",
            "KB_DATA_DIR": folder,
            "DATABASE_URL": options.database or f"sqlite:///{folder}/kb.sqlite3",
        }
        django.setup()
        from kb.management.database import prepare_database

        if prepare:
            prepare_database()
        yield options


def print_times(name: str, action: Callable[[], object], times: int) -> None:
    _, median, p95 = timed(lambda _: action(), range(times))
    print(f"{name:38} {median:7.0f} {p95:7.0f}", flush=True)
