"""Finds a CSV file's header, and hands each row to the reader that recognises it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb.records import Record
from kb.sources.entries import Entry, SourceError, TrackerReport, attempt
from kb.sources.formats import tables
from kb.sources.kinds import CsvReader, readers_of
from kb.sources.repeated_ids import RepeatedIds
from kb.sources.source_file import SourceFile


class Column(NamedTuple):
    label: str
    field: str
    """The record's field that the column fills, or "" if the column is not read."""


class Table(NamedTuple):
    header: tables.Header
    reader: CsvReader | None

    @property
    def columns(self) -> list[Column]:
        """The columns for a person to choose fields for. A tracker's export with fixed columns has none."""
        if self.reader and not self.reader.fields_of:
            return []
        fields = self.reader.fields_of(self.header.columns) if self.reader and self.reader.fields_of else {}
        pairs = zip(self.header.labels, self.header.columns, strict=True)
        named = (Column(label, fields.get(name, "")) for label, name in pairs if tables.column_name(label))
        return list(dict.fromkeys(named))


def find_table(source: SourceFile, head: str) -> Table | None:
    """The file's header and reader, or None if it is no table.

    A file that is named as CSV is a table even if no reader knows its columns, so that a person can choose
    them.
    """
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
    ids = RepeatedIds(source.name, "line")
    with source.text() as file:
        for row in tables.rows(file, table.header):
            for entry in attempt(f"{source.name}, line {row.line}", table.reader.read, row, source.site):
                if isinstance(entry, Record) and not _has_time_of_change(entry):
                    yield ids.checked(entry, row.line)
                else:
                    yield entry


def _has_time_of_change(record: Record) -> bool:
    """Whether it is a tracker's report with a time of change.

    Such a bug may be listed twice, if it changed between two joined pages of an export, and the newer then
    counts.
    """
    return isinstance(record, TrackerReport) and bool(record.updated)
