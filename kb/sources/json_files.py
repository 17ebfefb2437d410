"""Hands each object of a JSON or JSON Lines file to the reader that recognises it."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from kb.limits import ENTRY_LIMIT
from kb.records import Record
from kb.sources.addresses import Site
from kb.sources.entries import MALFORMED, Entry, SourceError, TrackerReport, attempt
from kb.sources.fetch_errors import error_in
from kb.sources.formats import json_stream
from kb.sources.kinds import Document, JsonReader, readers_of
from kb.sources.plain.foreign_json import foreign_fields
from kb.sources.repeated_ids import RepeatedIds
from kb.sources.source_file import SourceFile

_FIELDS_NAMED = 6


def is_json_lines(name: str, head: str) -> bool:
    """Whether the file has one object a line. The first line may be broken, so ten are looked at."""
    lines = [line.rstrip() for line in head.split("\n") if line.strip()][:10]
    if re.search(r"\.(?:jsonl|ndjson)\b", name):
        return "".join(lines[:1]).strip() != "["
    is_one_document = len(lines) < 2 or lines[0].strip() == "{" or lines[0].lstrip().startswith("[")
    objects = sum(line.startswith('{"') and line.endswith("}") for line in lines)
    return not is_one_document and objects * 2 >= len(lines)


def read_json_lines(source: SourceFile) -> Iterator[Entry]:
    dispatcher = _Dispatcher(readers_of(JsonReader), source.site)
    ids = RepeatedIds(source.name, "line")
    with source.binary() as file:
        for number, line in enumerate(iter(partial(file.readline, ENTRY_LIMIT + 1), b""), start=1):
            if len(line) > ENTRY_LIMIT:
                raise SourceError(f"Line {number}: {json_stream.TOO_LARGE}")
            if not line.isspace():
                entries = attempt(f"{source.name}, line {number}", dispatcher.read_line, line)
                yield from _without_repeats(entries, ids, number)


def read_json(source: SourceFile) -> Iterator[Entry]:
    dispatcher = _Dispatcher(readers_of(JsonReader), source.site)
    lists = dispatcher.list_names
    envelope = cache(partial(_envelope, source, lists))
    ids = RepeatedIds(source.name, "entry")
    with source.text() as file:
        for number, (list_name, document) in enumerate(json_stream.documents(file, lists), start=1):
            place = f"{source.name}, entry {number}" if list_name or number > 1 else source.name
            entries = attempt(place, dispatcher.read, document, list_name, envelope)
            yield from _without_repeats(entries, ids, number)


def _without_repeats(entries: Iterator[Entry], ids: RepeatedIds, number: int) -> Iterator[Entry]:
    """Refuses a plain record that clashes with an earlier one.

    A tracker's reports may repeat an id, since its replies can bring a bug's fields and its comments apart.
    """
    for entry in entries:
        if isinstance(entry, Record) and not isinstance(entry, TrackerReport):
            yield ids.checked(entry, number)
        else:
            yield entry


def _envelope(source: SourceFile, lists: list[str]) -> Document:
    """The object around the list. It takes a second pass, as Jira sends field names after the issues."""
    with suppress(*MALFORMED), source.text() as file:
        for list_name, document in json_stream.documents(file, lists):
            if not list_name:
                return dict(document)
    return {}


@dataclass(frozen=True)
class _Dispatcher:
    readers: list[JsonReader]
    site: Site | None

    @property
    def list_names(self) -> list[str]:
        return [*(reader.listed_as for reader in self.readers if reader.listed_as), "items"]

    def read_line(self, line: bytes) -> Iterator[Entry]:
        try:
            document = json_stream.DECODER.decode(line.decode("utf-8-sig"))
        except json.JSONDecodeError as error:
            raise SourceError(f"This is not valid JSON: {error.msg} (column {error.pos + 1}).") from None
        yield from self.read(document, "", dict)

    def read(self, document: Any, list_name: str, envelope: Callable[[], Document]) -> Iterator[Entry]:
        if not isinstance(document, dict):
            raise SourceError("This is not a JSON object.")
        if reader := self._reader_for(document, list_name):
            inherited = {
                name: envelope()[name] for name in reader.inherits if list_name and name in envelope()
            }
            yield from reader.read(inherited | document, self.site)
        elif lists := [name for name in self.list_names if isinstance(document.get(name), list)]:
            for item in document[lists[0]]:
                yield from self.read(item, lists[0], document.copy)
        elif error := error_in(document):
            raise SourceError(f"This is a tracker's error reply: {error}")
        else:
            raise SourceError(_unknown_kind(document))

    def _reader_for(self, document: Document, list_name: str) -> JsonReader | None:
        if recognised := next((each for each in self.readers if each.recognises(document)), None):
            return recognised
        # A tracker's list may have been asked for too few fields to tell its items by.
        is_bare = list_name and "title" not in document and "subject" not in document
        return next((each for each in self.readers if is_bare and each.listed_as == list_name), None)


def _unknown_kind(document: Document) -> str:
    foreign = foreign_fields(document)
    if not foreign:
        return "This JSON is no export of a known tracker, and no plain record: it has no id or title."
    names = ", ".join(name[:40] for name in foreign[:_FIELDS_NAMED])
    more = f" and {len(foreign) - _FIELDS_NAMED:,} more" if len(foreign) > _FIELDS_NAMED else ""
    return f"This JSON is no export of a known tracker, and a plain record has no field {names}{more}."
