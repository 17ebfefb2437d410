"""Finds a secret that stands apart from its name: on the next line, in a list or in a nested field."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from kb.redaction.markup import children_of
from kb.redaction.nesting import (
    Field,
    field_in,
    fields_in_brackets,
    lines_after,
    lines_below,
    margin_of,
)
from kb.redaction.patterns import regex
from kb.redaction.secret_names import Secrecy, describes_a_secret, secrecy_of
from kb.redaction.secret_values import Value, is_error, is_prose, is_secret, value_of

_END_OF_LINE = regex(rb"(?P<block>[|>][+-]?\d?)?[ \t]*+(?=\r?\n)")
_HOLDS_VALUE = regex(rb"(?i)(?:string|plain|clear)?_?(?:value|text)|default|plain|old|new|current")
_FILLER = regex(rb"\s*(?:```\w*|\{(?:code|noformat)\})?\s*")
# An Expect script waits for a prompt on one line, and answers it on the next.
_SCRIPTED_ANSWER = regex(rb"""\*?["'][\s{;]{1,80}send (?:-- )?["'](?P<quoted>[^\s"'\\]+)""")
_LONE_WORD = regex(rb"(?:\d[\d:.TZ-]{7,40} )?[ \t>`*]*+([^\s`*]++)[ \t`*]*+")


def nested_secrets(data: bytes, name: int, position: int, secrecy: Secrecy) -> Iterator[Value]:
    """The secrets that open at `position`, and belong to the name that starts at `name`."""
    if (fields := fields_in_brackets(data, position)) is not None:
        # Bare words between brackets are code or a remark.
        yield from _secrets_among((each for each in fields if each.key or each.value.is_quoted), secrecy)
    elif ending := _END_OF_LINE.match(data, position):
        lines = lines_below(data, margin_of(data, name), ending.end())
        if ending["block"]:
            texts = (
                Value(text := data[start:end].lstrip(), end - len(text), True, end) for start, end in lines
            )
            yield from (text for text in texts if is_secret(text, secrecy))
        else:
            yield from _secrets_among((field_in(data, line) for line in lines), secrecy)
            if secrecy > Secrecy.POSSIBLE:
                yield from word_on_next_line(data, ending.end(), secrecy)
    elif (answer := _SCRIPTED_ANSWER.match(data, position)) and is_secret(value := value_of(answer), secrecy):
        yield value


def secrets_in_element(data: bytes, name: int, secrecy: Secrecy) -> Iterator[Value]:
    """The secrets in the children of the XML element whose name starts at `name`."""
    return _secrets_among(children_of(data, name), secrecy)


def _secrets_among(fields: Iterable[Field], secrecy: Secrecy) -> Iterator[Value]:
    """The secrets among a secret's nested fields. One that is not plainly its value must look generated."""
    is_direct = True
    for key, value in fields:
        if key and not value.text:
            if secrecy_of(key):
                return  # What follows is read for that name.
            is_direct = False
        elif is_error(value.text) or is_prose(value.text) or describes_a_secret(key):
            continue
        elif is_secret(value, secrecy if is_direct and _holds_value(key, value) else Secrecy.POSSIBLE):
            yield value


def _holds_value(key: bytes, value: Value) -> bool:
    return (
        bool(_HOLDS_VALUE.fullmatch(key)) if key else value.is_quoted or not re.search(rb"[(=;{]", value.text)
    )


def word_on_next_line(data: bytes, line_end: int, secrecy: Secrecy) -> Iterator[Value]:
    """The secret that stands alone on the next line, as it may below a prompt or a sentence."""
    lines = (line for line in islice(lines_after(data, line_end), 3) if not _FILLER.fullmatch(data, *line))
    if (line := next(lines, None)) and (word := _LONE_WORD.fullmatch(data, *line)):
        value = Value(word[1], word.start(1), False, word.end())
        if b"=" not in value.text.rstrip(b"=") and is_secret(value, secrecy.weaker):
            yield value
