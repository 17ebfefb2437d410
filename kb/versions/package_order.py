"""Bytes that sort as package managers sort the text that follows a version's numbers."""

import re

from kb.versions.version import number_key

_TILDE, _END = b"\1", b"\2"
_RPM_MARKS = {"~": _TILDE, "^": b"\3"}


def rpm_key(text: str) -> bytes:
    """A sort key in RPM's order: ~ first, then the end of the text, ^, words and numbers.

    Other marks only separate.
    """
    tokens = re.findall(r"[~^]|[a-z]+|\d+", text)
    keys = (number_key(t) if t.isdigit() else _RPM_MARKS.get(t) or b"\4" + t.encode() + b"\0" for t in tokens)
    return b"".join(keys) + _END


def debian_key(text: str) -> bytes:
    """A sort key in Debian's order, which compares text and numbers in turn.

    In text, ~ comes first, then the end, letters and punctuation.
    """
    pairs = re.findall(r"(?=.)(\D*)(\d*)", text) or [("", "")]
    keys = (b"".join(map(_debian_character, words)) + _END + number_key(digits) for words, digits in pairs)
    return b"".join(keys) + _END


def _debian_character(character: str) -> bytes:
    return _TILDE if character == "~" else bytes([ord(character) + (0 if character.isalpha() else 128)])
