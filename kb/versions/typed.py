"""Reads a version as a person types it, or says what is unclear about it."""

import re
from collections.abc import Iterable

from kb.versions.names import without_name
from kb.versions.schemes import Scheme, parse
from kb.versions.version import Version

_LONGEST_QUOTE = 60
_REMARK = re.compile(r" *\((?!build\b)[^()]*\)$", re.IGNORECASE)
# This matches a letter typed for a digit, as in 4.1O.5.
_WITH_LETTER = re.compile(r"[vV]?\d[\d.]*[oOlI][\doOlI.]*(?![^\s+-])")
_LETTERED_RELEASE = re.compile(r"[vV]?[\d.]*\d[a-z]")
_DIGITS_FOR_LETTERS = str.maketrans("oOlI", "0011")


class UnclearVersionError(ValueError):
    """The message says what is wrong, for the person who typed the version."""


def read_typed(
    text: str,
    scheme: str = Scheme.AUTOMATIC,
    names: frozenset[str] | None = frozenset(),
    known: Iterable[str] = (),
) -> Version:
    """Read one release, build or branch. One of `names` may precede it, or any name if that is None.

    `known` are versions of the product. They are read only when the text may hold a slip of the finger.
    """
    spelling = plain_spelling(text, names)
    quoted = text.strip() if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
    if not (version := parse(spelling, scheme)):
        if parse(without_name(spelling, None), scheme):
            raise UnclearVersionError(f"“{quoted}” seems to be of another product. Give the version alone.")
        raise UnclearVersionError(f"“{quoted}” cannot be read as a version. Give one such as 4.10.5.")
    if version.is_wide:
        raise UnclearVersionError(f"{quoted} is neither one release nor one branch. Give the whole version.")
    # 1.1.1l is a real release of a product that gives its releases letters.
    if (slip := _WITH_LETTER.match(spelling)) and not (
        _LETTERED_RELEASE.fullmatch(spelling) and any(map(_LETTERED_RELEASE.fullmatch, known))
    ):
        meant = slip[0].translate(_DIGITS_FOR_LETTERS) + spelling[slip.end() :]
        raise UnclearVersionError(f"“{quoted}” has a letter among its digits. Did you mean {meant}?")
    return version


def plain_spelling(text: str, names: frozenset[str] | None) -> str:
    """The version without its product's name, quotes, a closing full stop or a remark in brackets."""
    text = " ".join(text[:400].split()).strip("\"'`“”").rstrip(".,;")
    return without_name(_REMARK.sub("", text), names)
