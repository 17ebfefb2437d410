"""Times the CI pages, recording and the client: python -m benchmarks.runs [--runs N] [--database URL]

All of it goes over HTTP to `serve`, on a year of generated runs.
"""

import argparse
import os
import random
import secrets
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import requests

from benchmarks import labelled
from benchmarks import runs_data as data
from benchmarks.browse_data import skewed
from benchmarks.own_base import HEADINGS, opened, print_times
from benchmarks.serving import COMMAND, serving
from kb.records import Record

_CLIENTS = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000_000, help="to store beforehand")
    parser.add_argument(
        "--requests", type=int, default=40, help="for each page; ten times as many are recorded"
    )
    parser.add_argument("--logs", type=Path, help="add this labelled set's bugs, and record its queries")
    with opened(parser) as options:
        os.environ["KB_TOKEN"] = prepare(options.runs)
        if options.requests:
            with serving() as (site, _):
                time_pages(site, options.requests)
                time_client(site, Path(os.environ["KB_DATA_DIR"], "build.log"), options.requests)
                time_recording(site, 10 * options.requests, options.logs)


def prepare(runs: int) -> str:
    """Returns the token of someone in QA, who gets the fullest pages and may not read restricted records."""
    from django.db import connection

    from benchmarks.runs_history import fill
    from kb.accounts.credentials import create_token
    from kb.models import User
    from kb.models.runs import Occurrence, Run, Sighting
    from kb.runs.background import catch_up

    fill(runs)
    catch_up()
    counts = (
        f"{model.objects.count():,} {model._meta.verbose_name_plural}"
        for model in (Run, Occurrence, Sighting)
    )
    print(f"{', '.join(counts)} on {connection.display_name}", flush=True)
    return create_token(User.objects.get_or_create(username="benchmark", role="qa")[0], "benchmark")[1]


def _headers() -> dict[str, str]:
    return {"Authorization": f"Bearer {os.environ['KB_TOKEN']}"}


def _print_warm_times(name: str, action: Callable[[], object], times: int) -> None:
    action()
    print_times(name, action, times)


def time_pages(site: str, times: int) -> None:
    from kb.models import Bug
    from kb.models.runs import Run
    from kb.runs.excerpts import unexpired_excerpts

    chance = random.Random(7)
    bugs = list(Bug.objects.order_by("pk").values_list("pk", flat=True))
    failures = list(unexpired_excerpts().order_by("pk").values_list("pk", flat=True))
    last_run = Run.objects.latest("pk").pk
    pages: dict[str, Callable[[], str]] = {
        "Overview": lambda: "/ci/",
        "Inbox": lambda: f"/ci/inbox/?page={chance.randint(1, 5)}",
        "Inbox, 30 days": lambda: "/ci/inbox/?days=30",
        "Inbox, 90 days": lambda: "/ci/inbox/?days=90",
        "A failure": lambda: f"/ci/failures/{skewed(chance, failures)}/",
        "Runs of a job": lambda: f"/ci/runs/?job={chance.choice(data.JOBS)[0]}&outcome=failed",
        "Runs, far back": lambda: f"/ci/runs/?before={chance.randint(1, last_run // 2)}",
        "A run": lambda: f"/ci/runs/{chance.randint(1, last_run // 2)}/",
        "A bug": lambda: f"/bugs/{skewed(chance, bugs)}/",
        "The most seen bug": lambda: f"/bugs/{bugs[0]}/",
        "Its sightings, 90 days": lambda: f"/bugs/{bugs[0]}/sightings/?days=90",
        "Verify it from CI": lambda: f"/bugs/{bugs[0]}/verify-from-ci/",
        "Verify it from CI, 90 days": lambda: f"/bugs/{bugs[0]}/verify-from-ci/?days=90",
        "QA queue": lambda: "/qa/",
    }
    print(HEADINGS)
    with requests.Session() as session:

        def get(address: Callable[[], str]) -> None:
            session.get(site + address(), headers=_headers()).raise_for_status()

        for name, address in pages.items():
            _print_warm_times(name, partial(get, address), times)


def time_client(site: str, log: Path, times: int) -> None:
    log.write_text(data.error(1))

    def run(*command: str, status: int) -> None:
        if subprocess.run(command, stdout=subprocess.DEVNULL).returncode != status:
            raise SystemExit(f"{command} did not exit with {status}.")

    _print_warm_times("python -c pass", lambda: run(sys.executable, "-c", "pass", status=0), times)
    _print_warm_times(
        "match --server, start to end",
        lambda: run(*COMMAND, "match", "--server", site, str(log), status=3),
        times,
    )


def time_recording(site: str, count: int, labelled_set: Path | None) -> None:
    chance = random.Random()
    made = [data.any_run(chance, datetime.now(UTC).date()) for _ in range(count)]
    if labelled_set:
        from kb.writing import Author, store

        bugs = (bug | {"tracker": data.TRACKER} for bug in labelled.read(labelled_set, "bugs"))
        store(list(map(Record.model_validate, bugs)), Author("benchmark"))
        logs = chance.choices([query["text"] for query in labelled.read(labelled_set, "queries")], k=count)
    else:
        logs = [data.log_of(run, chance) for run in made]

    def record(run: data.MadeRun, log: str) -> None:
        body = {"name": run.job, "id": secrets.token_hex(), "build": run.build, "platform": run.platform}
        body |= {"product": data.PRODUCT, "outcome": "failed" if run.failed else "passed", "log": log}
        requests.post(f"{site}/api/v1/runs", json=body, headers=_headers()).raise_for_status()

    with ThreadPoolExecutor(_CLIENTS) as clients:
        start = time.perf_counter()
        list(clients.map(record, made, logs))
        rate = count / (time.perf_counter() - start)
    sizes = [len(log) / 1000 for log in logs]
    print(f"Recorded {rate:.1f} runs a second, from {_CLIENTS} clients")
    print(f"Their logs: median {statistics.median(sizes):.0f} KB, mean {statistics.mean(sizes):.0f} KB")


if __name__ == "__main__":
    main()
