"""Marks where each file begins in a stream of entries."""

from collections.abc import Iterator
from typing import NamedTuple

from kb.sources import recognition
from kb.sources.csv_files import Column
from kb.sources.entries import Entry
from kb.sources.source_file import SourceFile


class FileStart(NamedTuple):
    name: str
    columns: list[Column]
    """The columns of a spreadsheet. Any other file has none."""

    @property
    def unread(self) -> list[str]:
        return [column.label for column in self.columns if not column.field]


def read_file(source: SourceFile) -> Iterator[Entry | FileStart]:
    yield FileStart(source.name, recognition.columns_of(source))
    yield from recognition.read(source)
