"""Reads the fields of a record in XML: the attributes of a tag, or the elements side by side in it."""

import re
from collections.abc import Iterator

from kb.redaction.nesting import Field
from kb.redaction.patterns import regex
from kb.redaction.scanning import Span
from kb.redaction.secret_values import Value

_TAG = regex(rb"""<[\w:.-]++((?:[^<>"]++|"[^"<]*+")*+)>""")
# An element that holds only text, or else any other tag.
_ELEMENT = regex(
    rb"<(?P<key>[\w:.-]++)[^<>]*+>\s*+(?:<!\[CDATA\[)?(?P<text>[^<]*+)</(?P=key)>|</?[\w:.-][^<>]*+(?<!/)>"
)
_GAP = regex(rb"[^<]{0,200}+")


def tag_around(data: bytes, position: int, reach: int) -> Span | None:
    """The span of the attributes of the tag that `position` is in, or None if it is in no tag."""
    start = data.rfind(b"<", max(position - reach, 0), position)
    tag = start >= 0 and _TAG.match(data, start, position + reach)
    return tag.span(1) if tag and position < tag.end() else None


def elements_beside(data: bytes, position: int, reach: int) -> list[Iterator[Field]]:
    """The elements after the tag that `position` is in, then its siblings before it, nearest first.

    A tag that is more than an element with text becomes a field without a key, which ends the record.
    """
    if not tag_around(data, position, reach):
        return []
    found = list(_ELEMENT.finditer(data, max(position - reach, 0), position + reach))
    if not (own := next((each for each in found if each.start() <= position < each.end()), None)):
        return []
    index = found.index(own)
    sides = [found[index + 1 :], found[:index][::-1]] if own["key"] else [found[index + 1 :]]
    return [map(_field, side) for side in sides]


def children_of(data: bytes, name: int) -> Iterator[Field]:
    """The first children of the element whose name starts at `name`, for as long as they hold only text."""
    found = _ELEMENT.match(data, name - 1) if name else None
    if found and not found["key"]:
        while (gap := _GAP.match(data, found.end())) and (found := _ELEMENT.match(data, gap.end())):
            if not found["key"]:
                return
            yield _field(found)


def _field(element: re.Match[bytes]) -> Field:
    text = (element["text"] or b"").rstrip().removesuffix(b"]]>")
    return Field(element["key"] or b"", Value(text, element.start("text"), True, element.end()))
