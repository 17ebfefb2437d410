"""Reads CSV as people save it: any usual separator, a title above the header, empty rows."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import IO, NamedTuple

from kb.limits import ENTRY_LIMIT, LOG_LIMIT, VALUE_LIMIT
from kb.sources.entries import SourceError
from kb.sources.formats.json_stream import TOO_LARGE, TOO_MANY_VALUES

csv.field_size_limit(LOG_LIMIT)
_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 20


class Header(NamedTuple):
    line: int
    separator: str
    columns: list[str]
    """Each label's `column_name`, or the name that a person chose for it."""
    labels: list[str]


class Row(NamedTuple):
    line: int
    header: Header
    cells: list[str]

    def values(self) -> dict[str, list[str]]:
        """The filled cells under each column. A column may be repeated."""
        columns = self.header.columns
        if any(map(str.strip, self.cells[len(columns) :])):
            raise SourceError(f"The row has {len(self.cells)} cells, but the header has {len(columns)}.")
        values: dict[str, list[str]] = defaultdict(list)
        for column, cell in zip(columns, self.cells, strict=False):
            values[column] += [cell.strip()] if cell.strip() else []
        return dict(values)

    def require_every_cell(self) -> None:
        """Refuses a short row. A tracker writes every cell, so its file must have been cut off."""
        if len(self.cells) < (expected := len("\n".join(self.header.labels).rstrip().split("\n"))):
            raise SourceError(f"The row is cut short: it has {len(self.cells)} of {expected} cells.")


def possible_headers(head: str, chosen: Mapping[str, str]) -> Iterator[Header]:
    """Each way to read one of the first lines as a header.

    `chosen` gives some labels another name, or an empty one to skip the column.
    """
    renamed = {column_name(label): name for label, name in chosen.items()}
    for number, line in enumerate(re.split(r"\r\n?|\n", head)[:_LINES_ABOVE_HEADER], start=1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            # "Summary:" is the label of a value beside it, as on a copied page.
            is_labelled_value = any(cell.rstrip().endswith(":") for cell in cells)
            is_markdown_table = separator == "|" and line.lstrip().startswith("| ")
            if not (is_labelled_value or is_markdown_table):
                columns = [renamed.get(name, name) for name in map(column_name, cells)]
                yield Header(number, separator, columns, [cell.strip() for cell in cells])


def column_name(label: str) -> str:
    """A label in lower case, with underscores between its words: "Fix Version/s" gives "fix_version_s"."""
    return "_".join(re.findall(r"[^\W_]+", label.lower()))


def rows(file: IO[str], header: Header) -> Iterator[Row]:
    reader = csv.reader(
        islice(_lines(file, header.separator), header.line, None),
        delimiter=header.separator,
        skipinitialspace=True,
        strict=True,
    )
    line = header.line + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not _repeats_header(header, cells):
                yield Row(line, header, cells)
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        fault = "cut short inside a quoted cell" if "end of data" in str(error) else f"malformed ({error})"
        raise SourceError(f"The CSV is {fault}, in the row that starts at line {line}.") from None


def _repeats_header(header: Header, cells: list[str]) -> bool:
    """Whether a row repeats the header, as it does where pages of an export were joined."""
    return len(cells) == len(header.labels) and all(
        len(cell) < 100 and column_name(cell) == column_name(label)
        for cell, label in zip(cells, header.labels, strict=True)
    )


def _lines(file: IO[str], separator: str) -> Iterator[str]:
    while line := file.readline(ENTRY_LIMIT + 1):
        if len(line) > ENTRY_LIMIT:
            raise SourceError(TOO_LARGE)
        if line.count(separator) > VALUE_LIMIT:
            raise SourceError(TOO_MANY_VALUES)
        yield line
