"""Finds a CSV file's header, and hands each row to the reader that recognises it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb.records import BugKey, Record
from kb.sources.addresses import is_digest
from kb.sources.entries import Entry, Refusal, SourceError, TrackerReport, attempt
from kb.sources.formats import tables
from kb.sources.kinds import CsvReader, readers_of
from kb.sources.source_file import SourceFile


class Column(NamedTuple):
    label: str
    field: str
    """Empty if the column is not read."""


class Table(NamedTuple):
    header: tables.Header
    reader: CsvReader | None

    @property
    def columns(self) -> list[Column]:
        """None are listed for an export whose columns a program names."""
        if self.reader and not self.reader.fields_of:
            return []
        fields = self.reader.fields_of(self.header.columns) if self.reader and self.reader.fields_of else {}
        pairs = zip(self.header.labels, self.header.columns, strict=True)
        named = (Column(label, fields.get(name, "")) for label, name in pairs if tables.column_name(label))
        return list(dict.fromkeys(named))


def find_table(source: SourceFile, head: str) -> Table | None:
    """A file that is named as CSV is a table even if no reader knows its columns, so they can be chosen."""
    headers = list(tables.possible_headers(head, source.columns))
    for header in headers:
        for reader in readers_of(CsvReader):
            if reader.recognises(header.columns):
                return Table(header, reader)
    if headers and re.search(r"(?i)\.[ct]sv\b", source.name):
        # A header has a short label in every cell, which a row of data seldom has.
        widest = max(headers, key=lambda each: sum(0 < len(label) < 60 for label in each.labels))
        return Table(widest, None)
    return None


def read_table(source: SourceFile, table: Table) -> Iterator[Entry]:
    if not table.reader:
        labels = ", ".join(column.label[:40] for column in table.columns[:20])
        raise SourceError(f"Say which columns hold the title and the rest. These are not enough: {labels}.")
    # The line and the content's hash of the first row with each id.
    firsts: dict[BugKey, tuple[int, int]] = {}
    with source.text() as file:
        for row in tables.rows(file, table.header):
            place = f"{source.name}, line {row.line}"
            for entry in attempt(place, table.reader.read, row, source.site):
                if not isinstance(entry, Record) or _has_time_of_change(entry):
                    yield entry
                    continue
                line, content = firsts.setdefault(entry.key, (row.line, hash(entry)))
                yield entry if content == hash(entry) else Refusal(place, _repeated_id(entry, line))


def _has_time_of_change(record: Record) -> bool:
    """Joined pages of a tracker's export list a bug twice if it changed meanwhile, and the newer counts."""
    return isinstance(record, TrackerReport) and bool(record.updated)


def _repeated_id(record: Record, first_line: int) -> str:
    if is_digest(record.id):
        return f"Line {first_line} has the same title and description, and was kept. Give each row an id."
    return f"Line {first_line} has the id {record.id} too, and was kept. Give each row its own id."
