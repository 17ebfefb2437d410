"""Oversized, deeply nested and highly compressed input, sent to the commands and the API under a memory cap.

python -m benchmarks.operating.bombs
"""

import gzip
import os
import resource
import subprocess
import time
from collections.abc import Iterator

import requests

from benchmarks.operating.bases import new_base
from benchmarks.serving import COMMAND
from kb.limits import MEGABYTE
from tests.operating.bases import Base

_MEMORY = 1024 * MEGABYTE
_SECONDS = 20
_DEEP = 200_000


def _gigabyte(start: bytes, repeated: bytes) -> bytes:
    """Gzip members may follow each other, so one packed megabyte serves a thousand times."""
    return gzip.compress(start) + gzip.compress(repeated * (MEGABYTE // len(repeated))) * 1024


def files() -> Iterator[tuple[str, str, bytes]]:
    """The command, the file's name and its content."""
    record, html = b'{"id": 1, "title": "t", "body": ', b"&lt;div&gt;" * _DEEP
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    laughs = f'<!DOCTYPE a [<!ENTITY e0 "a">{entities}]>'.encode()
    yield "match", "large.log", b"a line\n" * (4 * MEGABYTE)
    yield "match", "packed.log.gz", _gigabyte(b"", b"a line\n")
    yield "match", "nested.xml", b"<testsuite>" * _DEEP
    yield "match", "empty-elements.xml", b"<testsuite>" + b"<a/>" * (6 * MEGABYTE)
    yield "match", "entities.xml", laughs + b"<testsuite>&e9;</testsuite>"
    yield "import_bugs", "large-body.jsonl", record + b'"%b"}' % (b"a " * (13 * MEGABYTE))
    yield "import_bugs", "one-string.json.gz", _gigabyte(record + b'"', b"a")
    yield "import_bugs", "empty-objects.json.gz", _gigabyte(record + b"[", b"{},")
    yield "import_bugs", "blank-lines.jsonl.gz", _gigabyte(b"x", b"\n")
    yield "import_bugs", "bad-lines.jsonl.gz", _gigabyte(b"", b"x\n")
    yield "import_bugs", "spaces.json.gz", _gigabyte(b"[{}", b" ")
    yield "import_bugs", "empty-elements.xml.gz", _gigabyte(b"<bugzilla><bug>", b"<a/>")
    yield "import_bugs", "empty-cells.csv.gz", _gigabyte(b"id,title\n", b",")
    yield "import_bugs", "empty-rows.csv.gz", _gigabyte(b"id,title\n", b",\n")
    yield "import_bugs", "text.gz", _gigabyte(b"", b"a line\n")
    yield "import_bugs", "empty-objects.jsonl", record + b"[%b{}]}" % (b"{}," * (30 * MEGABYTE))
    yield "import_bugs", "empty-elements.xml", b"<bugzilla><bug>" + b"<a/>" * (24 * MEGABYTE)
    yield "import_bugs", "empty-cells.csv", b"id,title\n" + b"," * (200 * MEGABYTE)
    yield "import_bugs", "nested.json", record + b"[" * _DEEP
    yield "import_bugs", "nested.xml", b"<bugzilla>" + b"<a>" * _DEEP
    yield (
        "import_bugs",
        "nested-html.xml",
        b"<rss><item><key>A-1</key><description>%b</description></item>" % html,
    )
    yield "import_bugs", "entities.xml", laughs + b"<bugzilla>&e9;</bugzilla>"


def bodies() -> Iterator[tuple[str, bytes]]:
    yield "large text", b'{"text": "%b"}' % (b"a " * (13 * MEGABYTE))
    yield "large request", b" " * (200 * MEGABYTE)
    yield "nested", b'{"text": ' + b"[" * _DEEP
    yield "empty objects", b'{"text": [%b{}]}' % (b"{}," * (16 * MEGABYTE))


def try_command(base: Base, command: str, name: str, content: bytes) -> str:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (_SECONDS, _SECONDS))

    (path := base.folder / name).write_bytes(content)
    with (base.folder / "said").open("w+") as said:
        process = subprocess.Popen(
            [*COMMAND, command, path], env=base.environment, stdout=said, stderr=said, preexec_fn=cap
        )
        _, status, usage = os.wait4(process.pid, 0)
        said.seek(0)
        message = said.readline(300).replace(str(path), "").strip()[:100]
    path.unlink()
    return f"exit {os.waitstatus_to_exitcode(status)}, {usage.ru_utime + usage.ru_stime:.1f} s: {message}"


def main() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))  # Each process that it starts has the same.
    with new_base("sqlite", 10) as base:
        for command, name, content in files():
            print(f"{command} {name}: {try_command(base, command, name, content)}", flush=True)
        with base.serving() as url:
            for name, body in bodies():
                started = time.monotonic()
                reply = requests.post(f"{url}/api/v1/match", body, timeout=60)
                seconds = time.monotonic() - started
                print(f"API, {name}: {reply.status_code}, {seconds:.1f} s: {reply.text[:100]}")


if __name__ == "__main__":
    main()
