"""Reads whatever a person names: a file, a folder, standard input or an address."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from kb.models.trackers import Tracker
from kb.sources.addresses import Site
from kb.sources.entries import Entry, Refusal
from kb.sources.fetching import read_url
from kb.sources.files import FileStart, read_file
from kb.sources.http import PATIENCE
from kb.sources.source_file import SourceFile, is_export


def read_location(
    location: str, site: Site | None, columns: Mapping[str, str]
) -> Iterator[Entry | FileStart]:
    """For whoever runs a command, who may name any path or address."""
    if location.lower().startswith(("http://", "https://")):
        tracker = tracker_serving(location)
        yield from read_url(location, tracker.token if tracker else "", PATIENCE, site, columns)
    elif Path(location).is_dir():
        yield from _read_folder(Path(location), site, columns)
    elif location == "-" or (Path(location).exists() and not Path(location).is_file()):
        yield from _read_pipe(location, site, columns)
    else:
        yield from _read_file(location, Path(location), site, columns)


def tracker_serving(url: str) -> Tracker | None:
    return next((tracker for tracker in Tracker.objects.all() if tracker.serves(url)), None)


def _read_file(
    name: str, path: Path, site: Site | None, columns: Mapping[str, str]
) -> Iterator[Entry | FileStart]:
    return read_file(SourceFile(name, lambda: path.open("rb"), site, columns))


def _read_folder(folder: Path, site: Site | None, columns: Mapping[str, str]) -> Iterator[Entry | FileStart]:
    paths = [
        each for each in sorted(folder.rglob("*")) if each.is_file() and is_export(each.relative_to(folder))
    ]
    if not paths:
        yield Refusal(str(folder), "There are no files in this folder.")
    for path in paths:
        yield from _read_file(str(path), path, site, columns)


def _read_pipe(location: str, site: Site | None, columns: Mapping[str, str]) -> Iterator[Entry | FileStart]:
    """Readers look ahead, which a pipe does not allow."""
    with (
        tempfile.NamedTemporaryFile() as copy,
        sys.stdin.buffer if location == "-" else Path(location).open("rb") as pipe,
    ):
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        yield from _read_file(
            "standard input" if location == "-" else location, Path(copy.name), site, columns
        )
