"""Finds secrets in tables: below a heading such as "Password", or beside a cell that names one."""

import re
from collections.abc import Iterator

from kb.redaction.patterns import regex
from kb.redaction.scanning import Cues, Finder, Span
from kb.redaction.secret_names import NAME_CUE, Secrecy, secrecy_of
from kb.redaction.secret_values import Value, is_error, is_prose, is_secret, names_a_thing, value_of

_CUE = rf"""{NAME_CUE}["*`]*(?: *(?:[|\t]|\xe2\x94[\x82\x83])|[,;]["\w]|  | ?\r?\n)"""
_BARS = regex(rb"\|\|?|\xe2\x94[\x82\x83]")
_SPACES = regex(rb"  +")
# The first of these that a line holds divides its cells.
_DIVIDERS = (
    _BARS,
    regex(rb"\t"),
    regex(rb'(?<! )[,;](?! )(?=(?:[^"]*+"[^"]*+")*+[^"]*+$)'),
    _SPACES,
)
_RULE = regex(rb"(?:\d[\d:.TZ-]{7,40} )?(?:[\s|+:=-]|\xe2[\x94\x95].){3,}+")
_LABEL = regex(rb"[A-Za-z][\w .-]{0,60}")
_COMMON_HEADING = regex(
    rb"(?i)user ?_?(?:name)?|login|account|e-?mail|host(?:name)?|server|name|id|url|role|service|.* id"
)
_SENTENCE = regex(rb"(?i)\b(?:the|an?|is|to|should|must)\b|(?-i:^PASS$)")
_TIMESTAMP = regex(rb"\d[\d:.TZ-]{7,40} ")
_WIDEST = 2000
_INSERT = r"""\(([\w`"\[\]\\, .]+)\) ?(?i:values)"""
_SQL_ROW = regex(rb"[\s,]{0,80}+\(((?:'[^'\n]*+'|\([^()\n]*+\)|[^'()\n]){1,4096}+)\)")
_SQL_CELL = regex(rb"(?:'(?P<quoted>(?:[^']|'')*+)'|\([^()]*+\)|[^,])++")


def _secrets_in_tables(data: bytes, cues: Cues) -> Iterator[Span]:
    """The secrets in the cells below a heading that names one, or beside a label that does."""
    done = 0
    for line in dict.fromkeys(_line_at(data, cue.start()) for cue in cues):
        divider = line and next((each for each in _DIVIDERS if each.search(data, *line)), None)
        if not line or not divider:
            continue
        cells = _cells(data, line, divider)
        columns = {index: secrecy for index, cell in enumerate(cells) if (secrecy := _secrecy_of_label(cell))}
        if not columns:
            continue
        if not _is_heading(data, line, cells):
            yield from _secrets_beside_label(cells, columns, divider)
        elif line[0] >= done:
            for row in _rows_below(data, line, divider, len(cells)):
                done = row[-1].after
                yield from (row[at].span for at in columns if _holds_secret(row[at], columns[at]))


def _line_at(data: bytes, position: int) -> Span | None:
    if position >= len(data):
        return None
    start = data.rfind(b"\n", max(position - _WIDEST, 0), position) + 1
    end = data.find(b"\n", position, position + _WIDEST)
    end = end if end >= 0 else len(data)
    return (start, end) if start < end <= start + _WIDEST else None


def _cells(data: bytes, line: Span, divider: re.Pattern[bytes]) -> list[Value]:
    start, end = line
    if timestamp := _TIMESTAMP.match(data, start, end):
        start = timestamp.end()
    edges = [start, *(edge for found in divider.finditer(data, start, end) for edge in found.span()), end]
    cells = []
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        text = data[first:last].strip(b' \r"*`')
        cells.append(Value(text, data.find(text, first), False, last))
    return [cell for cell in cells if cell.text] if divider is _SPACES else cells


def _secrecy_of_label(cell: Value) -> Secrecy:
    is_label = _LABEL.fullmatch(cell.text) and cell.text.count(b" ") < 3 and not _SENTENCE.search(cell.text)
    return secrecy_of(cell.text) if is_label else Secrecy.NONE


def _is_heading(data: bytes, line: Span, cells: list[Value]) -> bool:
    """Whether a row heads its table: it has only labels, and either a usual heading or a rule below it."""
    labels = [cell.text for cell in cells if cell.text]
    if not all(map(_LABEL.fullmatch, labels)):
        return False
    if data.startswith(b"||", line[0]) or any(map(_COMMON_HEADING.fullmatch, labels)):
        return True
    below = _line_at(data, line[1] + 1)
    above = _line_at(data, line[0] - 1) if line[0] else None
    if above and _RULE.fullmatch(data, *above):
        above = _line_at(data, above[0] - 1) if above[0] else None
    return bool(below and _RULE.fullmatch(data, *below) and not (above and _BARS.search(data, *above)))


def _rows_below(data: bytes, line: Span, divider: re.Pattern[bytes], width: int) -> Iterator[list[Value]]:
    while below := _line_at(data, line[1] + 1):
        line = below
        if not _RULE.fullmatch(data, *line):
            if len(row := _cells(data, line, divider)) != width:
                return
            yield row


def _secrets_beside_label(
    cells: list[Value], columns: dict[int, Secrecy], divider: re.Pattern[bytes]
) -> Iterator[Span]:
    """The secrets in the cells after a label.

    Unless the row is just a pair between bars, such a cell could be anything, so it must also look like a
    secret.
    """
    is_pair = divider is _BARS and sum(bool(cell.text) for cell in cells) == 2
    column, secrecy = next(iter(columns.items()))
    if secrecy is Secrecy.POSSIBLE and not is_pair:
        return
    for distance, cell in enumerate(cells[column + 1 :]):
        weaker = Secrecy.POSSIBLE if distance else secrecy.weaker
        if _holds_secret(cell, secrecy if is_pair else weaker):
            yield cell.span


def _holds_secret(cell: Value, secrecy: Secrecy) -> bool:
    is_name = secrecy < Secrecy.CERTAIN and names_a_thing(cell.text)
    return not (is_name or is_error(cell.text) or is_prose(cell.text)) and is_secret(cell, secrecy)


def _secrets_in_inserts(data: bytes, cues: Cues) -> Iterator[Span]:
    """The secrets in the rows of an SQL INSERT statement, by the names of its columns."""
    for cue in cues:
        columns, position = [secrecy_of(name.strip()) for name in cue[1].split(b",")], cue.end()
        while any(columns) and (row := _SQL_ROW.match(data, position)):
            position = row.end()
            for secrecy, cell in zip(columns, _SQL_CELL.finditer(data, *row.span(1)), strict=False):
                if cell["quoted"] and _holds_secret(value := value_of(cell), secrecy):
                    yield value.span


FINDERS = [Finder(_CUE, _secrets_in_tables), Finder(_INSERT, _secrets_in_inserts, r"\) ?(?i:values)")]
