"""Kills an import, a sync and the server; crashes PostgreSQL; restores under load; fills the disk.

python -m benchmarks.operating.faults [--trials import sync] [--database sqlite] [--times 20] [--disk FOLDER]

--disk is an empty file system of up to 300 MB that may be filled, such as a tmpfs.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import requests

from benchmarks.operating.bases import new_base, write_bugs
from benchmarks.operating.traffic import Traffic
from kb.limits import MEGABYTE
from tests.operating.bases import DATABASES, Base
from tests.operating.clusters import free_port

_CLIENTS = 4
_LARGEST_DISK = 300 * MEGABYTE
chance = random.Random(1)


def _wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.01)


def _ids(base: Base, prefix: str) -> list[str]:
    return [bug["id"] for bug in base.exported() if bug.get("id", "").startswith(prefix)]


def kill_import(base: Base, times: int) -> str:
    """Each run has its own file, and is killed a moment after it has reported its first batch."""
    files, acknowledged, killed = [base.folder / f"{number}.jsonl" for number in range(times)], set(), 0
    for number, path in enumerate(files):
        write_bugs(path, 1200, prefix := f"killed{number}")
        with base.running("import_bugs", "--verbosity=2", path) as importing:
            _wait_until(lambda: f"{prefix}-" in base.log())
            time.sleep(chance.uniform(0, 0.4))
            killed += importing.poll() is None
        acknowledged |= set(re.findall(r"created local (killed\d+-\d+):", base.log()))
    lost, faults = acknowledged - set(_ids(base, "killed")), base.index_faults()
    base.run("import_bugs", *files)
    return (
        f"killed {killed} times; bugs acknowledged {len(acknowledged):,}, lost {len(lost)}; index faults: "
        f"{faults[:5] or 0}; run again, it holds {len(_ids(base, 'killed')):,} of {1200 * times:,}"
    )


@contextmanager
def _bugzilla(size: int, asked: list[str]) -> Iterator[str]:
    """A tracker with one comment on each bug. `asked` collects the bugs whose comments were fetched."""
    moments = (datetime(2024, 3, 1, tzinfo=UTC) + timedelta(minutes=number) for number in range(size))
    bugs: list[dict[str, Any]] = [
        {"id": number, "summary": "Stalls", "depends_on": [], "last_change_time": f"{moment:%FT%TZ}"}
        for number, moment in enumerate(moments, start=1)
    ]

    def answer(path: str, query: dict[str, str]) -> object:
        if found := re.fullmatch(r"/rest/bug/(\d+)/comment", path):
            asked.append(found[1])
            thread = [{"count": place, "text": f"ERROR lease {found[1]} is lost"} for place in (0, 1)]
            return {"bugs": {found[1]: {"comments": thread}}}
        if "id" in query:
            return {"bugs": [{"id": number} for number in query["id"].split(",")]}
        changed = [bug for bug in bugs if bug["last_change_time"] >= query.get("last_change_time", "")]
        return {"version": "5.2", "bugs": changed[int(query.get("offset", 0)) :][:50]}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urlsplit(self.path)
            body = json.dumps(answer(url.path, dict(parse_qsl(url.query))))
            with suppress(ConnectionError):
                self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def kill_sync(base: Base, times: int) -> str:
    size, killed = 100 * times + 100, 0
    asked: list[str] = []
    with _bugzilla(size, asked) as address:
        base.run("shell", "-c", f"Tracker.objects.create(name='t', kind='bugzilla', address='{address}')")
        for _ in range(times):
            goal = len(asked) + chance.choice([25, 50, chance.randint(1, 60)])  # It saves after each 25.
            with base.running("sync") as syncing:
                _wait_until(lambda: len(asked) >= goal)  # noqa: B023
                time.sleep(chance.uniform(0, 0.1))
                killed += syncing.poll() is None
        faults = base.index_faults()
        base.run("sync")
    synced = [bug for bug in base.exported() if bug.get("id", "").isdecimal()]
    whole = sum(len(bug.get("comments", ())) == 1 for bug in synced)
    return (
        f"killed {killed} times; index faults: {faults[:5] or 0}; "
        f"run again, it holds {len(synced):,} of {size:,} bugs, {whole:,} with their one comment"
    )


def kill_server(base: Base, times: int) -> str:
    traffic = Traffic(base, f"http://127.0.0.1:{(port := free_port())}")
    with traffic.flowing(_CLIENTS):
        for _ in range(times):
            with base.serving(port):
                time.sleep(chance.uniform(0.5, 1.5))
    return f"killed {times} times; {traffic.audit()}"


def restart_database(base: Base, times: int) -> str:
    if not base.cluster:
        return "only for PostgreSQL"
    noticed, recovered = 0, 0
    with base.serving() as url, (traffic := Traffic(base, url)).flowing(_CLIENTS):
        for number in range(times):
            time.sleep(chance.uniform(0.5, 1.5))
            base.cluster.stop("immediate" if number % 2 else "fast")
            noticed += requests.get(f"{url}/healthz", timeout=30).status_code == 503
            base.cluster.start()
            recovered += requests.get(f"{url}/healthz", timeout=30).status_code == 200
    return f"restarted {times} times; /healthz noticed {noticed}, recovered {recovered}; {traffic.audit()}"


def restore_backup(base: Base, times: int) -> str:
    """Once, with the clients at work throughout. What they write between the two steps is meant to go."""
    file = base.folder / "backup"
    with base.serving() as url, (traffic := Traffic(base, url)).flowing(_CLIENTS):
        time.sleep(3)
        earlier = list(traffic.acknowledged)
        if base.cluster:
            subprocess.run(["pg_dump", "--format=custom", f"--file={file}", base.cluster.url], check=True)
            time.sleep(1)
            options = ("--clean", "--if-exists", "--no-owner", "--single-transaction")
            restoring = ["pg_restore", *options, f"--dbname={base.cluster.url}", str(file)]
            attempts = next((n for n in range(1, 6) if not subprocess.run(restoring).returncode), None)
        else:
            base.run("backup", file)
            base.run("restore", "--replace", file)
            attempts = 1
        time.sleep(1)
        between = len(traffic.acknowledged)
        time.sleep(3)
    traffic.acknowledged = [*earlier, *traffic.acknowledged[between:]]
    return f"restored at attempt {attempts}; {traffic.audit()}"


def fill_disk(database: str, disk: Path) -> str:
    """Leaves 1 MB, which an import and the clients then use up. Later the space is given back."""
    if shutil.disk_usage(disk).total > _LARGEST_DISK or any(disk.iterdir()):
        raise SystemExit(f"{disk} is not a small, empty file system.")
    with new_base(database, 200, disk) as base, base.serving() as url:
        write_bugs(more := base.folder / "more.jsonl", 4000, "more")
        with (traffic := Traffic(base, url)).flowing(_CLIENTS):
            time.sleep(2)
            (ballast := disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - MEGABYTE))
            with base.running("import_bugs", more) as importing:
                importing.wait(120)
            time.sleep(5)
            ballast.unlink()
            if base.cluster:  # It stops by itself if it cannot write its log.
                base.cluster.stop()
                base.cluster.start()
            before = len(traffic.acknowledged)
            _wait_until(lambda: len(traffic.acknowledged) > before + 10)
        said = re.findall(r"^(?:CommandError: )?Cannot use.*", base.log(), re.MULTILINE)
        audit = traffic.audit()
        base.run("import_bugs", more)
        return f"{audit}; the import said {said}; run again, it holds {len(_ids(base, 'more')):,} of 4,000"


TRIALS = {
    "import": kill_import,
    "sync": kill_sync,
    "server": kill_server,
    "restart": restart_database,
    "restore": restore_backup,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", choices=list(TRIALS), nargs="*", default=list(TRIALS))
    parser.add_argument("--database", choices=DATABASES, nargs="*", default=DATABASES)
    parser.add_argument("--times", type=int, default=20)
    parser.add_argument("--disk", type=Path)
    options = parser.parse_args()
    for database in options.database:
        for name in options.trials:
            with new_base(database, 200) as base:
                print(f"{database}, {name}: {TRIALS[name](base, options.times)}", flush=True)
        if options.disk:
            with tempfile.TemporaryDirectory(dir=options.disk) as folder:
                Path(folder).chmod(0o755)
                print(f"{database}, full disk: {fill_disk(database, Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
