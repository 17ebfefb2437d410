"""Reads XML of any size, one element at a time. Entities are never resolved."""

from collections.abc import Collection, Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from kb.limits import ENTRY_LIMIT, VALUE_LIMIT
from kb.logs.xml_characters import without_forbidden
from kb.sources.entries import SourceError
from kb.sources.formats.json_stream import TOO_LARGE, TOO_MANY_VALUES

_DEEPEST = 100
_CUT_SHORT = ("no element found", "unclosed", "partial character")


class _Cleaned:
    """An XML file without its forbidden characters, which also counts the bytes of the current entry."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._has_begun = False
        self.size_of_entry = 0

    def read(self, size: int = -1) -> bytes:
        """Reads on to the end of a line, so as not to split a character reference."""
        while chunk := self._file.read(size) + self._file.readline(ENTRY_LIMIT // 100):
            self.size_of_entry += len(chunk)
            if self.size_of_entry > ENTRY_LIMIT:
                raise SourceError(TOO_LARGE)
            if cleaned := without_forbidden(chunk if self._has_begun else chunk.lstrip()):
                self._has_begun = True
                return cleaned
        return b""


def elements(file: IO[bytes], wanted: Collection[tuple[str, str]]) -> Iterator[tuple[Element, Element]]:
    """Yields the root with each element whose (root's tag, own tag) is wanted, then frees the element."""
    cleaned = _Cleaned(file)
    path: list[Element] = []
    held = 0
    try:
        for event, element in iterparse(cleaned, events=("start", "end")):
            if event == "start":
                path.append(element)
                held += 1 + len(element.attrib)
                _check(path, held, wanted)
                continue
            path.pop()
            if path and (path[0].tag, element.tag) in wanted:
                yield path[0], element
                path[-1].remove(element)
                cleaned.size_of_entry = held = 0
    except DefusedXmlException:
        raise SourceError("The XML declares entities, which are never resolved.") from None
    except ParseError as error:
        fault = "cut short" if str(error).startswith(_CUT_SHORT) else "malformed"
        raise SourceError(f"The XML is {fault}: {error}.") from None


def _check(path: list[Element], held: int, wanted: Collection[tuple[str, str]]) -> None:
    if held > VALUE_LIMIT:
        raise SourceError(TOO_MANY_VALUES)
    if len(path) > _DEEPEST:
        raise SourceError("The XML is nested too deeply.")
    if len(path) == 1 and path[0].tag not in (roots := [root for root, _ in wanted]):
        raise SourceError(f"This XML starts with <{path[0].tag[:60]}>, not <{'>, <'.join(roots)}>.")


def text_at(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def texts_at(element: Element, path: str) -> list[str]:
    return [text for each in element.iterfind(path) if (text := (each.text or "").strip())]
