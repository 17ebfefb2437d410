"""Finds the codes in a message. They look like numbers and ids, but identify an error and are not masked."""

import errno
import re
import signal

from ahocorasick_rs import AhoCorasick

_NAMED = frozenset({*errno.errorcode.values(), *signal.Signals.__members__})
# These are codes such as `TS2345`, `ENOTFOUND` and `ERR_INVALID_URL`.
_ONE_WORD = re.compile(
    r"[A-Z]{1,4}\d{3,5}|E(?:AI_[A-Z]++|NOTFOUND|RESOLVE|TARGET|INTEGRITY)"
    r"|(?:ERR|ERROR|E|STATUS|NT_STATUS|ER|CUDA_ERROR|INSTALL_FAILED)_[A-Z][A-Z_]++"
)

# A number after one of these words names the failure.
_LEADS = (
    "code",
    "status",
    "errno",
    "signal",
    "error",
    "err",
    "http",
    "exited with",
    "returned",
    "hresult",
    "state",
)
# This takes the number in `code=137`, `HTTP/1.1 503` or `HRESULT: 0x80070005`, but no part of a version or
# time.
_AFTER_LEAD = re.compile(
    r"""(?:/[\d.]++)?[ :=("'\[#]{1,3}-?"""
    r"""(0x[0-9a-fA-F]{1,8}+|[1-9]\d{0,5}+|\d[\dA-Z]{4}|HY\d{3})(?![\w-]|[.:]\d)"""
)
_LEAD_FINDER = AhoCorasick(_LEADS)
_BY_SHAPE = re.compile(
    r"""(?<![\w.-])(?:
        [A-Z]{2,6}-\d{4,6}(?![\w-])                          # ORA-00942
      | 0x(?:800|887|[cC]000|[cC]00[dD]|[eE]043)[0-9a-fA-F]{4,5}(?<=0x.{8})\b(?![\]>])   # Windows
      | lib[\w+-]++(?:\.\d++)*+\.(?:so(?:\.\d++)*+|dylib|dll)(?<![0-9a-f]{8}\.so)(?!\w)
    )""",
    re.VERBOSE,
)
# PHP gives the database's own number after the standard one.
_DRIVERS_NUMBER = re.compile(r"SQLSTATE\[\w{5}\](?:: [A-Za-z ]++:)? \[?(\d{4})\b")
_MAY_HOLD_SHAPED = re.compile(r"-\d{4}|0x|\.(?:so|dylib|dll)")


def is_code(word: str) -> bool:
    """Whether one word is an error code, such as `ENOENT`, `SIGKILL` or `TS2345`."""
    return word in _NAMED or bool(_ONE_WORD.fullmatch(word))


def find_codes(message: str) -> list[tuple[int, int]]:
    """The start and end of each code that splitting into words would break or mask, such as `ORA-00942`."""
    leads = _LEAD_FINDER.find_matches_as_indexes(message.lower(), overlapping=True)
    spans = {found.span(1) for _, _, end in leads if (found := _AFTER_LEAD.match(message, end))}
    if "SQLSTATE[" in message:
        spans.update(found.span(1) for found in _DRIVERS_NUMBER.finditer(message))
    if _MAY_HOLD_SHAPED.search(message):
        spans.update(found.span() for found in _BY_SHAPE.finditer(message))
    return sorted(spans)
