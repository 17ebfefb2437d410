"""What the index keeps of a bug, so that ranking reads no text."""

from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kb.logs.lines import LogLine
from kb.logs.reader import read_lines
from kb.logs.roles import LineRole
from kb.logs.shingles import shingles_of
from kb.logs.symptoms import LONGEST_SYMPTOM
from kb.logs.terms import TERM, Ids, TermKind, Terms, Words, contains, merge_terms, unique

# Raise this whenever the same bug would get another profile or other terms: stored entries are then rebuilt.
ANALYSIS_VERSION = 3

TITLE, REPORT, FIRST_SYMPTOM = 0, 1, 2
MOST_SYMPTOMS = 250
# A symptom stands alone if the report does not quote it: it is then another way for the bug to show.
ROW = np.dtype([*TERM.descr, ("part", "u1"), ("stands_alone", "?")])
Rows = NDArray[np.void]
KEY_BITS = 30

_READ_OF_REPORT = 30_000
_SHINGLES_OF_SYMPTOM, _SHINGLES_OF_REPORT = 300, 60


class Shelf:
    """The index keeps four kinds of key apart, by their top two bits."""

    TERMS: Final = 0
    SHINGLES: Final = 1
    RESTRICTED_TERMS: Final = 2
    RESTRICTED_SHINGLES: Final = 3


class SymptomText(NamedTuple):
    text: str
    restricted: bool = False


class ProfileInput(NamedTuple):
    """All that a profile depends on."""

    title: str
    body: str
    symptoms: tuple[SymptomText, ...]
    restricted: bool = False


class Profile(NamedTuple):
    public: bytes
    restricted: bytes  # What the restricted symptoms add.
    keys: Ids


def keys_of(ids: Ids, shelf: int) -> Ids:
    return ids >> np.uint32(32 - KEY_BITS) | np.uint32(shelf << KEY_BITS)


def in_title(ids: Ids) -> Ids:
    """The terms for these words standing in a title, where even a common word is rare."""
    return ids ^ np.uint32(0x5BD1E995)


def as_whole_symptom(shingles: Ids) -> Ids:
    """One shingle is too easily met by chance, so a symptom that has no other is given a second."""
    return shingles * np.uint32(0x27D4EB2F)


def profiles_of(bugs: Sequence[ProfileInput]) -> list[Profile]:
    """Each step is done for all the bugs before the next, which keeps its code in the processor's cache."""
    lines = [[read_lines(text) for text in _texts_of_parts(bug)] for bug in bugs]
    words = [[Words.of(part) for part in parts] for parts in lines]
    terms = [[part.terms() for part in parts] for parts in words]
    shingles = list(map(_shingles_by_audience, bugs, lines))
    return list(map(_profile, bugs, lines, terms, shingles))


def _texts_of_parts(bug: ProfileInput) -> list[str]:
    symptoms = (each.text[:LONGEST_SYMPTOM] for each in bug.symptoms[-MOST_SYMPTOMS:])
    return [bug.title, bug.body[:_READ_OF_REPORT], *symptoms]


def _shingles_by_audience(bug: ProfileInput, lines: list[list[LogLine]]) -> dict[bool, list[Ids]]:
    """The shingles of the symptoms, by whether they are restricted. A bug with none has its report's."""
    shingles: dict[bool, list[Ids]] = {False: [], True: []}
    for part, symptom in enumerate(bug.symptoms[-MOST_SYMPTOMS:], start=FIRST_SYMPTOM):
        shingles[symptom.restricted].append(shingles_in(lines[part]))
    if not shingles[False]:
        shingles[False] = [shingles_in(lines[TITLE]), shingles_in(lines[REPORT][:30])[:_SHINGLES_OF_REPORT]]
    return shingles


def _profile(
    bug: ProfileInput, lines: list[list[LogLine]], terms: list[Terms], shingles: dict[bool, list[Ids]]
) -> Profile:
    heading, report, restricted = terms[TITLE], terms[REPORT], bug.restricted
    parts: dict[bool, list[Rows]] = {False: [], True: []}
    for part, symptom in enumerate(bug.symptoms[-MOST_SYMPTOMS:], start=FIRST_SYMPTOM):
        rows = _rows(terms[part], part)
        rows["stands_alone"] = not _is_quoted(lines[part], rows, bug.body, report)
        parts[symptom.restricted].append(rows)

    report = merge_terms(report, *parts[False]) if parts[False] else report
    searchable = [
        _searchable(heading),
        in_title(heading["id"][heading["kind"] == TermKind.WORD]),
        _searchable(report),
    ]
    keys = [
        keys_of(np.concatenate(searchable), Shelf.RESTRICTED_TERMS if restricted else Shelf.TERMS),
        keys_of(np.concatenate(shingles[False]), Shelf.RESTRICTED_SHINGLES if restricted else Shelf.SHINGLES),
    ]
    if parts[True]:
        secret = merge_terms(*parts[True])
        secret = secret[~contains(report["id"], secret["id"])]
        parts[True].append(_rows(secret, REPORT))
        keys.append(keys_of(_searchable(secret), Shelf.RESTRICTED_TERMS))
        keys.append(keys_of(np.concatenate(shingles[True]), Shelf.RESTRICTED_SHINGLES))
    public = [_rows(heading, TITLE), _rows(report, REPORT), *parts[False]]
    return Profile(_joined(public), _joined(parts[True]), unique(np.concatenate(keys)))


def shingles_in(lines: Sequence[LogLine]) -> Ids:
    """A trace is noticed in any log by its shape, so frames need none."""
    text = "\n".join([line.message for line in lines if line.role != LineRole.FRAME])
    ids = shingles_of(text.encode().lower()).ids[:_SHINGLES_OF_SYMPTOM]
    return np.concatenate([ids, as_whole_symptom(ids)]) if len(ids) == 1 else ids


def _is_quoted(lines: Sequence[LogLine], rows: Rows, body: str, report: Terms) -> bool:
    """Only the start of a long report has terms, so its text is searched too."""
    ids = _searchable(rows)
    return contains(report["id"], ids).sum() >= 0.9 * len(ids) or all(
        line.message[:60] in body for line in lines[:10]
    )


def _searchable(terms: Terms) -> Ids:
    ids: Ids = terms["id"][terms["kind"] < TermKind.VALUE]
    return ids


def _rows(terms: Terms, part: int) -> Rows:
    rows = np.zeros(len(terms), ROW)
    rows["id"], rows["kind"], rows["weight"], rows["part"] = terms["id"], terms["kind"], terms["weight"], part
    return rows


def _joined(parts: Iterable[Rows]) -> bytes:
    return b"".join(rows.tobytes() for rows in parts)
