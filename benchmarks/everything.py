"""Times pages, API routes, MCP tools and commands on a small and a large base.

    python -m benchmarks.everything

Both bases are generated, on SQLite, with a CI run for every 100 bugs. The slowest comes first, and a ratio
far above 1 shows what grows with the base. So that other work on the machine counts little, a request's
figure is its fastest time and a command's is its CPU time. Routes that are left out are listed last.
"""

import argparse
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

import django
import requests
from django.urls import URLResolver, get_resolver, resolve

from benchmarks import browse_data, runs_data
from benchmarks.everything_day import PASSWORD, Visitor, typical_log, work
from benchmarks.serving import COMMAND, run, serving

_KNOWN_ERRORS = 100
_WENT_WELL = (0, 3, 4)  # With 3 and 4, `match` says what it found.


def settings_for(folder: Path) -> dict[str, str]:
    return {"KB_DATA_DIR": str(folder), "DATABASE_URL": "", "DJANGO_SUPERUSER_PASSWORD": PASSWORD}


def build(folder: Path, size: int) -> None:
    folder.mkdir(parents=True)
    settings, file = settings_for(folder), folder / "bugs.jsonl"
    records = chain(islice(runs_data.bugs(), _KNOWN_ERRORS), browse_data.records(size - _KNOWN_ERRORS))
    with file.open("w") as lines:
        lines.writelines(f"{record.model_dump_json(exclude_unset=True)}\n" for record in records)
    run(settings, "import_bugs", file)
    file.unlink()
    run(settings, "createsuperuser", "--noinput", "--username=benchmark", "--email=")
    chance, today = random.Random(1), datetime.now(UTC).date()
    with serving(settings) as server:
        headers = {"Authorization": f"Bearer {Visitor(server.url).token}"}
        for number in range(size // 100):
            made = runs_data.any_run(chance, today)
            report = {"name": made.job, "id": number, "build": made.build, "platform": made.platform}
            report["log"] = "\n\n".join(map(runs_data.error, made.failures))
            reply = requests.post(f"{server.url}/api/v1/runs", json=report, headers=headers, timeout=60)
            reply.raise_for_status()


def measure(base: Path, days: int) -> tuple[dict[str, float], set[str]]:
    """Milliseconds by name, and the paths that were visited. The base itself stays as it is."""
    with tempfile.TemporaryDirectory(dir=base.parent) as scratch:
        folder = shutil.copytree(base, Path(scratch) / "base")
        settings, log, record = settings_for(folder), folder / "run.log", folder / "record.jsonl"
        log.write_text(typical_log(0))
        record.write_text('{"id": "one more", "title": "One more"}')
        with serving(settings, "--workers=1") as server:
            me = Visitor(server.url)
            for day in range(days):
                work(me, day)
            times = {name: min(taken) for name, taken in me.times.items()}
            times["match --server"] = command(settings, ["match", "--server", server.url, log])
        commands: dict[str, Sequence[str | Path]] = {
            "match": ["match", log],
            "import_bugs (one bug)": ["import_bugs", record],
            "load_starter": ["load_starter"],
            "sync (no tracker)": ["sync"],
            "work --once": ["work", "--once"],
            "export_bugs": ["export_bugs"],
            "backup": ["backup", folder / "backup"],
            "restore": ["restore", "--replace", folder / "backup"],
        }
        times |= {name: command(settings, arguments) for name, arguments in commands.items()}
        times["purge_secret"] = command(settings, ["purge_secret"], "Start it again.")
    return times, me.paths


def command(settings: Mapping[str, str], arguments: Sequence[str | Path], text: str = "") -> float:
    start = _cpu_of_children()
    status = subprocess.run(
        [*COMMAND, *arguments],
        env=os.environ | dict(settings),
        input=text.encode(),
        stdout=subprocess.DEVNULL,
        check=False,
    ).returncode
    if status not in _WENT_WELL:
        raise SystemExit(f"{arguments[0]} ended with status {status}.")
    return 1000 * (_cpu_of_children() - start)


def _cpu_of_children() -> float:
    spent = os.times()
    return spent.children_user + spent.children_system


def routes(patterns: Sequence[Any], prefix: str = "") -> Iterator[str]:
    for each in patterns:
        if not isinstance(each, URLResolver):
            yield f"{prefix}{each.pattern}"
        elif each.namespace != "admin":
            yield from routes(each.url_patterns, f"{prefix}{each.pattern}")


def left_out(paths: set[str], folder: Path) -> list[str]:
    os.environ.update(settings_for(folder), DJANGO_SETTINGS_MODULE="kb.settings")
    django.setup()
    visited = {resolve(path).route for path in paths - {"/healthz"}}  # Middleware answers that one.
    return sorted(set(routes(get_resolver().url_patterns)) - visited)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bugs", type=int, nargs=2, default=[400, 40_000], metavar=("SMALL", "LARGE"))
    parser.add_argument("--days", type=int, default=3, help="how often each request is sent")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="build the bases here, or use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bases = [(options.keep or Path(scratch)) / str(size) for size in options.bugs]
        for base, size in zip(bases, options.bugs, strict=True):
            if not base.exists():
                build(base, size)
        (small, _), (large, paths) = (measure(base, options.days) for base in bases)
        print(f"{'Milliseconds':52}", *(f"{size:8,}" for size in options.bugs), "  ratio")
        for name in sorted(large, key=large.__getitem__, reverse=True):
            print(f"{name:52} {small[name]:8.0f} {large[name]:8.0f} {large[name] / small[name]:7.1f}")
        print("Not timed:", *left_out(paths, Path(scratch)))


if __name__ == "__main__":
    main()
