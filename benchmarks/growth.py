"""Times errors and words through the match API, and the results page, on bases of several sizes.

    python -m benchmarks.growth FOLDER --bases DIR [--postgresql URL] [--sizes 100000 1000000]

The folder is a labelled set with `queries` and `words`: see benchmarks.labelled. It is imported once, and
grown as benchmarks.copies says. The bases are kept, so a second run only times them, and no longer
reads them from disk.

Each base has a process of its own, which sends requests through all the middleware but over no socket. The
bases take turns at each question, so that a busy machine slows them alike.
"""

import argparse
import os
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import django
import numpy as np
from django.core.management import call_command
from django.test import Client

from benchmarks import labelled
from benchmarks.kept_bases import Settings, create_database, imported, settings_for

_WARM_UP = 10


def grown(seed: Settings, size: int, folder: Path, postgresql: str | None) -> Settings:
    settings = settings_for(folder, postgresql)
    if not folder.exists():
        shutil.copytree(seed["KB_DATA_DIR"], folder)
        if postgresql:
            create_database(postgresql, folder.name, template=Path(seed["KB_DATA_DIR"]).name)
        with ProcessPoolExecutor(1, initializer=_open, initargs=(settings,)) as process:
            process.submit(_grow, size).result()
    return settings


def _open(settings: Settings) -> None:
    os.environ |= {"DJANGO_SETTINGS_MODULE": "kb.settings", **settings}
    django.setup()
    call_command("migrate", verbosity=0)


def _grow(size: int) -> None:
    from benchmarks.copies import grow

    grow(size)


@cache
def _client() -> Client:
    from kb.search.index.counts import current_counts

    if not current_counts("default").bugs:
        raise SystemExit("Another version of the analysis made this base. Delete it, and it is made again.")
    return Client(headers={"Host": "localhost"})


def _milliseconds(text: str, is_page: bool) -> float:
    client, start = _client(), time.perf_counter()
    if is_page:
        reply = client.get("/", {"q": text})
    else:
        reply = client.post("/api/v1/match", {"text": text, "limit": 50}, "application/json")
    assert reply.status_code == 200, reply.status_code
    return 1000 * (time.perf_counter() - start)


def compare(name: str, texts: list[str], bases: dict[int, ProcessPoolExecutor], is_page: bool) -> None:
    times = [
        [base.submit(_milliseconds, text, is_page).result() for base in bases.values()]
        for text in [*texts[-_WARM_UP:], *texts[:-_WARM_UP]]
    ]
    medians, slow = np.percentile(times[_WARM_UP:], [50, 95], axis=0)
    for size, median, p95 in zip(bases, medians, slow, strict=True):
        ratio = f"{p95 / slow[0]:.2f} times the first"
        print(f"{name:12} {size:9,} bugs  median {median:6.1f} ms  p95 {p95:6.1f} ms, {ratio}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bases", type=Path, required=True)
    parser.add_argument("--postgresql", metavar="URL", help="a server on which to create the databases")
    parser.add_argument("--prefix", default="kb", help="how the names of the bases begin")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--only", choices=["errors", "words", "page"])
    options = parser.parse_args()
    prefix = f"{options.prefix}_{options.folder.name}"
    seed = imported(labelled.without_questions(options.folder), options.bases / prefix, options.postgresql)
    settings = {
        size: grown(seed, size, options.bases / f"{prefix}_{size}", options.postgresql)
        for size in options.sizes
    }
    errors, words = (
        [each["text"] for each in labelled.read(options.folder, n)] for n in ("queries", "words")
    )
    with ExitStack() as stack:
        bases = {
            size: stack.enter_context(ProcessPoolExecutor(1, initializer=_open, initargs=(each,)))
            for size, each in settings.items()
        }
        for name, texts in {"errors": errors, "words": words, "page": words[::3]}.items():
            if options.only in (None, name):
                compare(name, texts, bases, is_page=name == "page")


if __name__ == "__main__":
    main()
