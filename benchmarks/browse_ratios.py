"""Times the browsing pages and the CSV download against those of an older checkout.

    python -m benchmarks.browse_ratios --database URL --old-checkout FOLDER --old-database URL

Fill each database first with its own checkout's `benchmarks.browse --database URL`. The two checkouts take
turns at the same addresses. Counts are kept until a bug changes, so pages are also timed after a write.
"""

import argparse
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

from benchmarks import browse, browse_data, page_timer
from benchmarks.own_base import opened

Timer = Callable[[str], float]
Pages = Mapping[str, Callable[[], str]]

_SYSTEMS = 6
_DOWNLOADS = 3
_CSV = (
    f"/bugs.csv?{urlencode({'product': browse_data.PRODUCTS[0], 'has_fix': 'yes'})}"  # About 42% of the bugs.
)


@contextmanager
def timer_of(checkout: Path, database: str, clock: str) -> Iterator[Timer]:
    command = [sys.executable, "-P", page_timer.__file__, clock]
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve()), "DATABASE_URL": database}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True) as process:

        def time_of(line: str) -> float:
            assert process.stdin
            assert process.stdout
            print(line, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield time_of


def compare(pages: Pages, requests: int, new: Timer, old: Timer | None) -> None:
    for name, address in pages.items():
        addresses = [address() for _ in range(requests + 1)]
        # The first request compiles the page's templates, and is not counted.
        times = [(new(each), old(each) if old else np.nan) for each in addresses][1:]
        after_write = []
        for each in addresses[1 : requests // 2]:
            new(page_timer.WRITE)
            after_write.append(new(each))
        now, before = np.percentile(times, 95, axis=0)
        cells = f"{before:7.0f} {now:7.0f} {now / before:7.2f} {np.percentile(after_write, 95):14.0f}"
        print(f"{name:34} {cells.replace('nan', '  -')}", flush=True)


def pages_of_a_user(chance: random.Random, new: Timer) -> Pages:
    from kb.models.watches import System

    first = (System.objects.order_by("pk").values_list("pk", flat=True).last() or 0) + 1
    new(page_timer.SIGN_IN)
    for number in range(_SYSTEMS):
        system = {"product": browse_data.PRODUCTS[0], "version": browse_data.any_release(chance)}
        new(f"/systems/add/ {urlencode(system | {'name': number, 'platform': 'AWS', 'watched': 'on'})}")
    return {
        "A system": lambda: f"/systems/{first + chance.randrange(_SYSTEMS)}/",
        f"{_SYSTEMS} systems, and watches": lambda: "/systems/",
        "News": lambda: "/news/",
    }


def bring_up_to_date() -> None:
    """The matcher's index is left as it is. No page here reads it, and to rebuild it takes minutes."""
    from django.core.management import call_command

    from kb.operating.rejudging import rejudge_outdated
    from kb.search.words.index import ensure_current

    call_command("migrate", verbosity=0)
    ensure_current()
    rejudge_outdated(lambda done, total: None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--old-checkout", type=Path, required=True)
    parser.add_argument("--old-database", required=True)
    parser.add_argument("--requests", type=int, default=20, help="for each page")
    parser.add_argument("--only", default="", help="a word in the names of the pages to time")
    parser.add_argument("--cpu", action="store_true", help="count processor time, as suits a busy machine")
    with opened(parser, prepare=False) as options:
        bring_up_to_date()
        chance, clock = random.Random(7), "process_time" if options.cpu else "perf_counter"

        def wanted(pages: Pages) -> Pages:
            return {name: each for name, each in pages.items() if options.only in name}

        pages = wanted(browse.pages(chance))
        added = {name: each for name, each in pages.items() if name.startswith("Recommended")}
        with (
            timer_of(Path(__file__).parent.parent, os.environ["DATABASE_URL"], clock) as new,
            timer_of(options.old_checkout, options.old_database, clock) as old,
        ):
            print(f"{'p95 in ms':34} {'old':>7} {'new':>7} {'ratio':>7} {'after a write':>14}")
            compare({name: pages[name] for name in pages if name not in added}, options.requests, new, old)
            if options.only in "CSV":
                now, before = np.median([(new(_CSV), old(_CSV)) for _ in range(_DOWNLOADS)], axis=0)
                print(f"{'CSV, median':34} {before:7.0f} {now:7.0f} {now / before:7.2f}")
            compare({**added, **wanted(pages_of_a_user(chance, new))}, options.requests, new, None)


if __name__ == "__main__":
    main()
