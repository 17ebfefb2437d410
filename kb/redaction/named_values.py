"""Finds the value of a record that gives a secret's name in another field, whatever the fields' order.

For example: `{"value": "...", "type": "string", "name": "DB_PASSWORD"}`, or the same in YAML or XML.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from kb.redaction.markup import elements_beside, tag_around
from kb.redaction.nested_secrets import word_on_next_line
from kb.redaction.nesting import (
    BLOCK_SIGN,
    Field,
    field_in,
    fields_between,
    lines_below,
    lines_beside,
    margin_of,
)
from kb.redaction.patterns import regex
from kb.redaction.scanning import Cues, Finder, Span
from kb.redaction.secret_names import NAME_CUE, secrecy_of, secrecy_of_setting
from kb.redaction.secret_values import Value, is_error, is_prose, is_secret

_NAME_FIELD = r"(?i:(?:parameter|option)?_?(?:name|key))"
_CUE = rf"""\b({_NAME_FIELD})(?:[\\"']* *(?:=>|[:=]) *[\\"']*|>)([\w./:-]*{NAME_CUE})"""
_HOLDS_NAME = regex(rf"(?:[\w-]+[:-])?{_NAME_FIELD}".encode())
_HOLDS_VALUE = regex(rb"(?i)(?:[\w-]+:)?(?:param(?:eter)?|string|secure|default|env-entry)?[_-]?value")
_BRACKET = regex(rb""""[^"\n]*+"|(?P<opens>[{<\[(])|(?P<closes>[}\])]|(?<!=)>)""")
# In a multipart form, an empty line divides the name from the value.
_FORM_PART = regex(rb'"(?=\r?\n\r?\n)')
_REACH = 2000
_MOST_FIELDS = 8


def _named_values(data: bytes, cues: Cues) -> Iterator[Span]:
    for cue in cues:
        if secrecy := secrecy_of_setting(cue[2], secrecy_of(cue[2])):
            if part := _FORM_PART.match(data, cue.end()):
                yield from (value.span for value in word_on_next_line(data, part.end(), secrecy))
            for value in _values_of_record(data, cue.start(1)):
                if not (is_error(value.text) or is_prose(value.text)) and is_secret(value, secrecy):
                    yield value.span


def _values_of_record(data: bytes, key: int) -> Iterator[Value]:
    """The value field of the record in which the name's field starts at `key`."""
    for elements in elements_beside(data, key, _REACH):
        if value := _own_value(islice(elements, _MOST_FIELDS)):
            yield value
            return
    if record := tag_around(data, key, _REACH) or _brackets_around(data, key):
        yield from (each.value for each in fields_between(data, *record) if _HOLDS_VALUE.fullmatch(each.key))
        return
    for lines in lines_beside(data, key, _REACH):
        if value := _own_value(field_in(data, line) for line in islice(lines, _MOST_FIELDS)):
            yield from _lines_of_block(data, value) if BLOCK_SIGN.fullmatch(value.text) else [value]
            return


def _brackets_around(data: bytes, key: int) -> Span | None:
    """The inside of the object that holds the key, if all of it is on the key's line."""
    start = max(data.rfind(b"\n", max(key - _REACH, 0), key) + 1, key - _REACH)
    end = data.find(b"\n", key, key + _REACH)
    opened = []
    for bracket in _BRACKET.finditer(data, start, end if end >= 0 else key + _REACH):
        if bracket["opens"]:
            opened.append(bracket.end())
        elif bracket["closes"] and opened and (first := opened.pop()) <= key < bracket.start():
            return first, bracket.start()
    return None


def _own_value(fields: Iterable[Field]) -> Value | None:
    """The value among the fields next to the name.

    A line that is no field, or a second name, ends the record.
    """
    for key, value in fields:
        if _HOLDS_VALUE.fullmatch(key):
            return value
        if not key or _HOLDS_NAME.fullmatch(key):
            break
    return None


def _lines_of_block(data: bytes, sign: Value) -> Iterator[Value]:
    margin = margin_of(data, sign.start).rstrip(b": ").rstrip(b"Vvalue").replace(b"- ", b"  ")
    for start, end in lines_below(data, margin, sign.after):
        text = data[start:end].lstrip()
        yield Value(text, end - len(text), True, end)


FINDER = Finder(_CUE, _named_values)
