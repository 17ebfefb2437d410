"""Takes a terminal's escape sequences out of a log, also where the escape byte was lost or spelled out."""

import re

_SEQUENCE = re.compile(
    rb"""\x1b(?:
        \[8mha:[^\x1b\n]*+                     # Jenkins hides its annotations in the log.
      | \[[0-9;:?]*+[A-Za-z]
      | [\]_][^\x07\x1b\n]*+(?:\x07|\x1b\\)    # Links, titles and Buildkite's time stamps.
      | \([AB] | [=>78M]
    )""",
    re.VERBOSE,
)
_SPELLINGS = (b"^[", b"\\x1b", b"\\x1B", b"\\033", b"\\u001b", b"\\u001B", b"\\e", b"#033", b"ESC", b"&#27;")
_PICTURES = tuple(each.encode() for each in "\N{SYMBOL FOR ESCAPE}\N{REPLACEMENT CHARACTER}←")
_AFTER_SPELLING = rb"(?=\[[0-9;?]*+[mKJAG]|_bk;t=)"
# This is a colour code whose escape byte was dropped, such as `[31m`.
_LOST = re.compile(rb"(?:\[[0-9;]++[mK](?!s?\])|\[[mK](?![a-z]))(?:\[K)?")
# `[5m]` and `[Kafka]` are ordinary text, so lost escapes are assumed only where colours are also reset.
_LOST_RESET = re.compile(rb"\[(?:00?m|39m|m\[|0K)")
_BUILDKITE_STAMP = re.compile(rb"\x1b?_bk;t=\d++(?:\x07|\^G)?")
_START_OF_ANY = re.compile(rb"\[(?<!\x1b\[)[0-9;]*+[mK]")


def without_escapes(data: bytes) -> bytes:
    """The data without escape sequences, NULs and backspaces.

    Line breaks stay, so lines keep their numbers.
    """
    data = _SEQUENCE.sub(b"", data.replace(b"\0", b"").replace(b"\b", b""))
    if _START_OF_ANY.search(data):
        for spelling in (*_SPELLINGS, *_PICTURES):
            data = re.sub(re.escape(spelling) + _AFTER_SPELLING, b"\x1b", data)
        data = _SEQUENCE.sub(b"", data)
        if _LOST_RESET.search(data):
            data = _LOST.sub(b"", data)
    return _BUILDKITE_STAMP.sub(b"", data.replace(b"^[_bk;", b"_bk;")) if b"_bk;t=" in data else data


def without_colours(text: str) -> str:
    """The text without escape sequences.

    Half a surrogate pair becomes `?`, since the libraries here refuse it.
    """
    return without_escapes(text.encode(errors="replace")).decode()
