"""Reads what is nested in a field: the lines indented below it, or the items between its brackets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb.redaction.patterns import regex
from kb.redaction.scanning import Span
from kb.redaction.secret_values import QUOTE, QUOTED, Value, value_of

_LINE = regex(rb"\r?\n([^\r\n]*+)")
_LONGEST_MARGIN = 300
# Lines of one document have margins of one shape, whatever their timestamps, dashes and diff signs.
_SHAPE = bytes.maketrans(b"123456789+-~\t", b"000000000    ")

_KEY = rf"(?:{QUOTE}?(?P<key>[\w./-]{{1,253}}+){QUOTE}?[ \t]*(?:=>|=(?![=\s]*$)(?!=)|:(?!//))[ \t]*)"
_FIELD = regex(
    rf"[ \t]*+(?:- +)?(?:(?=[^=]*:(?: |$)|.* = ){_KEY})?(?:{QUOTED},?[ \t]*$|(?P<bare>.*))".encode()
)
_ITEM = regex(rf"""{_KEY}?(?:{QUOTED}|(?P<bare>\[[\d ]+\]|[^\s"'`\\,{{}}\[\]()]++))""".encode())
_INSIDE = rb"""[^\[\]{}()"]++|"[^"\n]{0,8192}+"|\""""
_BRACKETS = regex(
    rb"(?:map(?:\[string\][\[\]a-z\d]+(?=\{))?)?[\[{(]((?:%b|[\[{(](?:%b)*+[\]})]){0,2000}+)"
    % (_INSIDE, _INSIDE)
)
BLOCK_SIGN = regex(rb"[|>][+-]?\d?")


class Field(NamedTuple):
    key: bytes  # Empty for an item of a list, and for a line of plain text.
    value: Value


def lines_after(data: bytes, position: int) -> Iterator[Span]:
    """The lines that follow the line end at `position`."""
    while found := _LINE.match(data, position):
        position = found.end()
        yield found.span(1)


def margin_of(data: bytes, key: int) -> bytes:
    """What stands before the key on its line: indentation, and any prefix that the log adds."""
    return data[max(key - _LONGEST_MARGIN, 0) : key].rpartition(b"\n")[2].rstrip(b"\"'")


def lines_below(data: bytes, margin: bytes, line_end: int) -> Iterator[Span]:
    """The lines that are indented further than `margin`, or are the items of a list, without that margin."""
    shape = margin.translate(_SHAPE)
    for start, end in lines_after(data, line_end):
        inner = min(start + len(margin), end)
        if not shape.startswith(data[start:inner].translate(_SHAPE)):
            return
        if data[inner:end].strip():
            if not data.startswith((b" ", b"\t", b"- "), inner) or (
                margin.endswith(b"- ") and data.startswith(b"-", inner)
            ):
                return
            yield inner, end


def lines_beside(data: bytes, key: int, reach: int) -> tuple[Iterator[Span], Iterator[Span]]:
    """The other fields of the key's mapping, without their margin: those below it, and those above it."""
    margin = margin_of(data, key)
    first = max(key - reach, 0)
    lines = [line.span(1) for line in _LINE.finditer(data, first, key + reach)]
    if not first:
        lines.insert(0, (0, len(data[: key + reach].partition(b"\n")[0].rstrip(b"\r"))))
    below = (line for line in lines if line[0] > key)
    above = (line for line in reversed(lines) if line[1] < key and not margin.endswith(b"- "))
    return _level_with(data, margin, below, is_upward=False), _level_with(data, margin, above, is_upward=True)


def _level_with(data: bytes, margin: bytes, lines: Iterator[Span], *, is_upward: bool) -> Iterator[Span]:
    """The lines that have the same margin, within one item of a list.

    A dash opens an item, so its line is the last on the way up, and is already too far on the way down.
    """
    for start, end in lines:
        inner = min(start + len(margin), end)
        opens_item = data.endswith(b"- ", start, inner)
        if data[start:inner].translate(_SHAPE) != margin.translate(_SHAPE) or (opens_item and not is_upward):
            return
        if not data.startswith((b" ", b"\t"), inner):
            yield inner, end
        if opens_item:
            return


def field_in(data: bytes, line: Span) -> Field:
    found = _FIELD.match(data, *line)
    assert found  # Every part of the pattern is optional.
    value = value_of(found) if found["quoted"] is not None else _rest_of_line(found)
    return Field(found["key"] or b"", value)


def _rest_of_line(found: re.Match[bytes]) -> Value:
    return Value(found["bare"].partition(b" #")[0].rstrip(), found.start("bare"), False, found.end())


def fields_in_brackets(data: bytes, position: int) -> list[Field] | None:
    """The items of the list or object that opens at `position`, if one does."""
    if not (found := _BRACKETS.match(data, position)):
        return None
    start, end = found.span(1)
    if data[end : end + 1] not in b"]})":  # Brackets that never close were not data.
        end = start + len(found[1].partition(b"\n")[0])
    return fields_between(data, start, end)


def fields_between(data: bytes, start: int, end: int) -> list[Field]:
    return [Field(item["key"] or b"", _item_value(item)) for item in _ITEM.finditer(data, start, end)]


def _item_value(item: re.Match[bytes]) -> Value:
    value = value_of(item)
    return value if value.is_quoted else value._replace(text=item["bare"])
