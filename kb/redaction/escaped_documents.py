"""Opens documents that are logged on one line, with their line ends written as backslash and n."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

from kb.redaction.patterns import regex

_STRING = regex(rb'(?:[^"\\]++|\\.)++')
_ESCAPE = regex(rb"""\\([nrt"'\\])""")
_CONTROLS = {b"n": b"\n", b"r": b"\r", b"t": b"\t"}


def found_when_unescaped(
    data: bytes, start: int, end: int, find: Callable[[bytes], list[tuple[int, int]]]
) -> Iterator[tuple[int, int]]:
    """Unescapes each document in a range, runs `find` on it, and gives its results as spans of `data`."""
    for string in _STRING.finditer(data, start, end):
        if b"\\n" not in string[0]:
            continue
        if spans := find(_ESCAPE.sub(lambda escape: _CONTROLS.get(escape[1], escape[1]), string[0])):
            # Each escape before a place made the document one byte shorter.
            escapes = [escape.start() - count for count, escape in enumerate(_ESCAPE.finditer(string[0]))]
            for first, last in spans:
                yield (
                    string.start() + first + bisect_left(escapes, first),
                    string.start() + last + bisect_left(escapes, last),
                )
