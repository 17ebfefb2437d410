"""Splits a changelog, in Markdown or reStructuredText, into its releases and their entries."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from kb.sources.entries import SourceError
from kb.sources.formats.markdown import plain_words
from kb.sources.values import moment

VERSION = (
    r"\d{1,4}(?:\.\d+){1,3}(?:[-.+]?(?i:rc|alpha|beta|pre|post|dev|snapshot|final"
    r"|[abcm](?=\d))[.\d]*(?<!\.)|[a-z]\b)?"
)
# This splits a release's heading, such as "Widget v2.4.1 (2024-05-01)", into name, version and the rest.
_RELEASE = re.compile(
    rf"(?i)\W*(?P<name>(?:[a-z@][\w./@-]*:? ){{0,5}}?)(?:[\w./@-]+[-@](?=v?\d))?\[?v?"
    rf"(?P<version>{VERSION})(?!\.?\w)(?P<rest>.*)"
)
_EARLIER_VERSION = re.compile(r"(?i)^.* between .* and ")
_RELEASE_WORDS = re.compile(
    r"(?i)\b(?:releases?d?|notes|version|changes|changelog|what's|new|in|for|on)\b|\W"
)
_NOT_A_RELEASE = re.compile(r"(?i)\b(?:upgrad|migrat|from|since|before|after|to\b)")
_NOT_SHIPPED = re.compile(
    r"(?i)\b(?:unreleased|not (?:yet )?released|upcoming|in (?:development|progress)|tb[ad]|yanked|draft"
    r"|next release)\b"
    r"|\d[-.]?(?:dev|snapshot)|-(?:xx|\?\?)"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?i)\b(?:\d{{4}}[-/.]\d\d[-/.]\d\d|\d{{4}}-\d\d?-\d\d?|{_MONTH} {_DAY},? \d{{4}}"
    rf"|{_DAY}[ -]{_MONTH},?[ -]\d{{4}}"
    rf"|\d\d?[/-]\d\d?[/-]\d{{4}}|\d\d\.\d\d\.\d{{4}})"
)
_UNDERLINE = re.compile(r"([=~^+*#\"'-])\1{2,}")
_BULLET = re.compile(r"( *)(?:[-*+\u2022]|\d+[.)]) +")
# "BUG FIXES:", "**Fixed**" or ".. rubric:: Fixed" counts as a heading.
_LABEL = re.compile(r"\*\*([^*]{3,40})\*\*:?|([A-Za-z][A-Za-z /&-]{2,40}):|\.\. rubric:: (.+)")
_LABEL_LEVEL = 9


class Note(NamedTuple):
    """One entry of a changelog."""

    text: str
    headings: tuple[str, ...]
    """The headings between the release's heading and this entry, and the entries that it is nested in."""


@dataclass
class ReleaseNotes:
    version: str
    released: date | None = None
    is_shipped: bool = True
    notes: list[Note] = field(default_factory=list)


class _Piece(NamedTuple):
    text: str
    level: int
    """How deep the line is: under 10 for a heading, and 10 plus its indentation for an entry."""

    @property
    def is_heading(self) -> bool:
        return self.level <= _LABEL_LEVEL


def releases_in(text: str) -> list[ReleaseNotes]:
    releases: list[ReleaseNotes] = []
    current, level = None, 0
    above: list[_Piece] = []
    for piece in _pieces(text):
        if piece.is_heading and (
            release := _release(piece.text, is_below_one=bool(current) and piece.level > level)
        ):
            # "2.4" with no date, above "2.4.1", heads a series.
            if (
                current
                and piece.level > level
                and not current.released
                and release.version.startswith(f"{current.version}.")
            ):
                releases.pop()
            releases.append(release)
            current, level, above = release, piece.level, []
        elif piece.is_heading and (
            piece.level < level or _NOT_SHIPPED.match(plain_words(piece.text).strip("[]"))
        ):
            current = None
        elif current:
            if not (current.notes or above or piece.is_heading) and len(piece.text) < 80:
                current.released = current.released or _date_in(piece.text)
                current.is_shipped &= not _NOT_SHIPPED.search(piece.text)
            _add(piece, above, current.notes)
    return releases


def notes_in(text: str) -> list[Note]:
    """The entries of one release."""
    notes: list[Note] = []
    above: list[_Piece] = []
    for piece in _pieces(text):
        _add(piece, above, notes)
    return notes


def _add(piece: _Piece, above: list[_Piece], notes: list[Note]) -> None:
    while above and above[-1].level >= piece.level:
        above.pop()
    if not piece.is_heading:
        notes.append(Note(piece.text, tuple(each.text[:100] for each in above[:5])))
    above.append(piece)


def _release(heading: str, *, is_below_one: bool) -> ReleaseNotes | None:
    """The release that a heading names, or None.

    Below another release's heading, "Go 1.21" is only a topic; elsewhere, "Widget 1.21" is a release.
    """
    words = _EARLIER_VERSION.sub("", plain_words(heading[:400]))
    # A version may itself look like a date, as 2024.03.05 does.
    found = _RELEASE.match(_DATE.sub("", words)) or _RELEASE.match(words)
    if not found or _NOT_A_RELEASE.search(found["name"]):
        return None
    released = _date_in(words)
    if is_below_one and not released and _RELEASE_WORDS.sub("", found["name"] + found["rest"]):
        return None
    return ReleaseNotes(found["version"], released, is_shipped=not _NOT_SHIPPED.search(words))


def _date_in(text: str) -> date | None:
    """The date in a text, or None. One such as 03/04/2024, whose month cannot be told, counts as none."""
    with suppress(SourceError):
        if (found := _DATE.search(text)) and (time := moment(found[0])):
            return time.date()
    return None


def _pieces(text: str) -> Iterator[_Piece]:
    """Headings, and entries with their wrapped lines joined."""
    lines: list[str] = []
    level, follows_blank = 0, False
    for line, heading_level in _lines(text):
        bullet = None if heading_level else _BULLET.match(line)
        is_new_paragraph = follows_blank and line and not line.startswith(" ")
        if lines and (heading_level or bullet or is_new_paragraph):
            yield _Piece(" ".join(lines), level)
            lines = []
        if heading_level:
            yield _Piece(line, heading_level)
        elif line:
            level = level if lines else _LABEL_LEVEL + 1 + (len(bullet[1]) if bullet else 0)
            lines.append(line[bullet.end() if bullet else 0 :].strip())
        follows_blank = not line
    if lines:
        yield _Piece(" ".join(lines), level)


def _lines(text: str) -> Iterator[tuple[str, int]]:
    """Each line outside code, with its level if it is a heading and otherwise 0."""
    lines = [line.rstrip() for line in text.expandtabs(4).split("\n")]
    # In reStructuredText, a mark's level is the order in which the marks first appear.
    marks: list[tuple[bool, str]] = []
    is_code = False
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        is_overlined = bool(_UNDERLINE.fullmatch(before)) and before[:1] == after[:1]
        if line.lstrip().startswith("```") and line.count("```") == 1:
            is_code = not is_code
        elif is_code or _UNDERLINE.fullmatch(line):
            continue
        elif hashes := re.match(r"#{1,6}(?= )", line):
            yield line[hashes.end() :].strip(), hashes.end()
        elif (
            line and _UNDERLINE.fullmatch(after) and not _BULLET.match(line) and (not before or is_overlined)
        ):
            mark = (is_overlined, after[0])
            marks += [mark] * (mark not in marks)
            yield line.strip(), min(marks.index(mark) + 1, _LABEL_LEVEL)
        elif not before and (label := _LABEL.fullmatch(line)):
            yield "".join(filter(None, label.groups())), _LABEL_LEVEL
        else:
            yield line, 0
