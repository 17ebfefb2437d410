"""Damages valid inputs at random, and reports each that crashes or stalls the code that reads it.

    python -m tests.operating.fuzz [--rounds 2000] [--seed 1] [--exports FOLDER]

What an importer accepts is also stored, in the configured base, and rolled back.
"""

import argparse
import gzip
import io
import json
import os
import random
import re
import signal
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import django

from kb import versions
from kb.files.bundle import Bundle, Upload
from kb.files.junit import read_junit
from kb.logs.pasted_text import UnreadableLogError
from kb.redaction.redact import redact
from kb.sources import recognition
from kb.sources.source_file import SourceFile
from tests.operating import fuzz_seeds

Target = tuple[Callable[[bytes], object], Sequence[bytes]]

_STALL_SECONDS = 3
_LONGEST = 100_000
_TEXTS = (
    *("", " ", "\n", "\r", "\t", "\0", "\x1b[31m", "\u2028", "\ud800", "\ufeff", "İ", "ß", "²", "٣", "😀"),
    *('"', "\\", "{", "[", "(", "<", "<a>", "&#0;", "*", "|", "-", ".", ":", "=", "%", "{code}", "http://["),
    *("0", "-1", "9" * 30, "9" * 5000, "a" * 300, "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"),
)
_SHAPES: Sequence[object] = ([], {}, [None], [[]], [{}], {"name": []})
_VALUES = (None, True, -1, 2**31, 2**70, 1e308, *_SHAPES, *_TEXTS)
_TOKEN = re.compile(rb"\w+|\W")


class Stall(BaseException):
    """Not an Exception, so that the code under test cannot catch it."""


def damaged(data: bytes, chance: random.Random) -> bytes:
    with suppress(ValueError):
        if chance.random() < 0.7 and isinstance(document := json.loads(data), dict | list):
            return json.dumps(_with_other_value(document, chance)).encode()
    return _with_other_tokens(data, chance)


def _with_other_tokens(data: bytes, chance: random.Random) -> bytes:
    tokens = _TOKEN.findall(data)
    for _ in range(chance.randint(1, 3)):
        place = slice(start := chance.randint(0, len(tokens)), start + chance.choice([0, 1, 1, 2, 8]))
        odd, own = chance.choice(_TEXTS).encode(errors="surrogatepass"), b"".join(tokens[place])[:100]
        # Long repeats find the patterns that take quadratic time.
        tokens[place] = [chance.choice([odd, odd, odd, chance.randbytes(2), own * 2, (own or odd) * 5000])]
    return b"".join(tokens)[: chance.choice([_LONGEST] * 9 + [chance.randint(0, len(data))])]


def _with_other_value(value: Any, chance: random.Random) -> Any:
    if isinstance(value, dict) and value and chance.random() < 0.95:
        key = chance.choice(list(value))
        return value | {key: _with_other_value(value[key], chance)}
    if isinstance(value, list) and value and chance.random() < 0.9:
        return [_with_other_value(chance.choice(value), chance), *value[chance.randint(0, 1) :]]
    if isinstance(value, str) and chance.random() < 0.6:
        return _with_other_tokens(value.encode(errors="replace"), chance).decode(errors="replace")
    return chance.choice(_VALUES)


def _answer(data: bytes) -> None:
    from kb.answers.full_report import report_of
    from kb.models.visibility import Operator
    from kb.runs.job_answers import answer_files

    with suppress(UnreadableLogError):
        report_of(answer_files(Bundle.of([Upload("", io.BytesIO(data))]), Operator()), Operator())


def _read_junit(data: bytes) -> None:
    with suppress(UnreadableLogError):
        read_junit(data)


def _redact(data: bytes) -> None:
    once = redact(text := data.decode(errors="replace"))
    assert once.count("\n") == text.count("\n"), "Lines were lost."


def _parse_version(data: bytes) -> None:
    text = data.decode(errors="replace")
    for scheme in versions.Scheme:
        versions.sort_key(text, scheme)
        versions.branch_of(text, scheme)
        for other in fuzz_seeds.VERSIONS:
            forth, back = versions.compare(text, other, scheme), versions.compare(other, text, scheme)
            assert forth == (back and -back), "The order depends on who asks."


def _import(name: str, data: bytes) -> None:
    from kb.importing.importer import Importer
    from kb.writing import Author

    list(Importer(Author("fuzzer"), dry_run=True).run(recognition.read(SourceFile.holding(name, data))))


def targets(exports: Mapping[str, bytes] | None = None) -> dict[str, Target]:
    log = fuzz_seeds.LOG.encode()
    exports = exports or {name: text.encode() for name, text in fuzz_seeds.EXPORTS.items()}
    return {
        "log": (_answer, [log, log, *log.splitlines()[1:4], gzip.compress(log, mtime=0)]),
        "junit": (_read_junit, [fuzz_seeds.JUNIT.encode()]),
        "redactor": (_redact, [log]),
        "versions": (_parse_version, [each.encode() for each in fuzz_seeds.VERSIONS]),
    } | {name: (partial(_import, name), [data]) for name, data in exports.items()}


def findings(target: Target, rounds: int, seed: int) -> Iterator[tuple[str, bytes]]:
    """Where it failed, and the input. A stall is counted in processor time, so a busy machine causes none."""

    def stall(*details: object) -> None:
        raise Stall

    (read, seeds), chance = target, random.Random(seed)
    signal.signal(signal.SIGVTALRM, stall)
    for _ in range(rounds):
        data = damaged(chance.choice(seeds), chance)
        signal.setitimer(signal.ITIMER_VIRTUAL, _STALL_SECONDS)
        try:
            read(data)
        except (Exception, Stall) as error:
            frames = traceback.extract_tb(error.__traceback__)
            frame = [
                frames[1],
                *(each for each in frames if "/kb/" in each.filename and "sqlite_queue" not in each.filename),
            ][-1]
            yield f"{type(error).__name__} at {frame.filename}:{frame.lineno}", data
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2000, help="for each reader")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--exports", type=Path, help="damage these files instead of the built-in ones")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs that fail")
    options = parser.parse_args()
    files = sorted(options.exports.rglob("*.*")) if options.exports else []
    exports = {each.name: each.read_bytes() for each in files if each.stat().st_size < _LONGEST}

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kb.settings")
    django.setup()
    from kb.management.database import prepare_database

    prepare_database()
    for name, target in targets(exports).items():
        started, found = time.process_time(), dict(findings(target, options.rounds, options.seed))
        print(
            f"{name}: {len(found)} faults in {options.rounds:,} inputs, {time.process_time() - started:.0f} s"
        )
        for number, (place, data) in enumerate(found.items()):
            print(f"  {place}", flush=True)
            if options.keep:
                (options.keep / f"{number}-{name}").write_bytes(data)


if __name__ == "__main__":
    main()
