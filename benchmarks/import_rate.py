"""Compares import_bugs with another checkout's: python -m benchmarks.import_rate OTHER_CHECKOUT FILE

FILE holds plain records, and may be packed. They go into an empty SQLite base with each checkout, start-up
included: first as they are, then as GitHub issues with comments, which an import also mines. The comments are
paragraphs of the other bugs. The machine must be idle, since an import uses up to four cores.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from kb.sources.source_file import SourceFile

_COMMENTS = 5
_TIME = "2024-03-01T00:00:00Z"
Document = dict[str, Any]


class ImportTime(NamedTuple):
    seconds: float
    cpu_seconds: float


def as_issues(records: list[Document]) -> list[Document]:
    paragraphs = [text for each in records for text in each.get("body", "").split("\n\n") if text.strip()]
    choices = random.Random(0).choices
    return [
        {
            "number": number,
            "url": f"https://github.com/acme/widget/issues/{number}",
            "title": record["title"],
            "body": record.get("body", ""),
            "state": "CLOSED",
            "createdAt": _TIME,
            "comments": [
                {"id": number * 10 + place, "author": {"login": f"user{place}"}, "body": text}
                for place, text in enumerate(choices(paragraphs, k=_COMMENTS))
            ],
        }
        for number, record in enumerate(records, start=1)
    ]


def time_import(checkout: Path, documents: list[Document], bytecode: str) -> ImportTime:
    with tempfile.TemporaryDirectory() as folder:
        unwanted = ("DATABASE_URL", "PYTHONDONTWRITEBYTECODE", "PYTHONPATH")
        environment = {name: value for name, value in os.environ.items() if name not in unwanted}
        environment |= {"KB_DATA_DIR": folder, "PYTHONPYCACHEPREFIX": bytecode}
        file = Path(folder, "bugs.jsonl")
        command = [sys.executable, str(checkout / "manage.py"), "import_bugs", str(file)]
        # This creates the tables and compiles the modules, which is no part of the rate.
        file.write_text(json.dumps(documents[0]))
        subprocess.run([*command, "--dry-run"], env=environment, stdout=subprocess.DEVNULL, check=True)

        file.write_text("\n".join(map(json.dumps, documents)))
        started, cpu_before = time.perf_counter(), _cpu_of_children()
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
        return ImportTime(time.perf_counter() - started, _cpu_of_children() - cpu_before)


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--bugs", type=int, default=25_000, help="how many to import as they are")
    parser.add_argument("--threads", type=int, default=6000, help="how many to import with comments")
    options = parser.parse_args()
    with SourceFile(options.file.name, lambda: options.file.open("rb")).text() as lines:
        records = [json.loads(line) for line in islice(lines, max(options.bugs, options.threads))]
    inputs = {
        "without comments": records[: options.bugs],
        f"with {_COMMENTS} comments each": as_issues(records[: options.threads]),
    }
    with tempfile.TemporaryDirectory() as bytecode:
        for name, documents in inputs.items():
            if count := len(documents):
                other = time_import(options.other, documents, bytecode)
                own = time_import(Path(__file__).parent.parent, documents, bytecode)
                print(
                    f"{count:,} bugs {name}: {other.seconds / own.seconds:.2f} times the other's rate "
                    f"({count / own.seconds:.0f} a second against {count / other.seconds:.0f}; "
                    f"{own.cpu_seconds:.1f} s of CPU against {other.cpu_seconds:.1f})",
                    flush=True,
                )


if __name__ == "__main__":
    main()
