"""Ranges of versions, as advisories and people write them: >=5.4,<6.0.1 or [5.4,6.0.1) or 5.4 to 6.0."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from kb.versions.schemes import parse
from kb.versions.version import Branch, Stage, Version

_NUMBER = r"(v?\d[\w.+~^*:!-]*?)"
_VERSION = rf"(?<![^\s,]){_NUMBER}"
_END = r"(?![^\s,])"


def _compatible_releases(written: re.Match[str]) -> str:
    """Rewrites a caret or tilde range as two comparisons. ^1.2.3 and ~>1.2 run to the end of version 1, and
    ^0.2.3, ~1.2 and ~=1.2.3 to the end of their branch.
    """
    sign, numbers = written[1], written[2].split(".")
    kept = {"^": 2 if numbers[0] == "0" else 1, "~": 2}.get(sign, max(1, len(numbers) - 1))
    return f">={written[2]},<={'.'.join(numbers[: min(kept, 2)])}"


# These rewrite every other spelling as comparisons, in order: "5.4 to 6.0" becomes ">=5.4,<=6.0".
_SPELLINGS: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), meaning)
    for pattern, meaning in (
        (r"^vers:\w+/|^(?:all )?versions? ", ""),
        (r"(?<![^\s,|])(\^|~[>=]?)\s*v?(\d+(?:\.\d+)*)(?![^\s,|])", _compatible_releases),
        (rf"!=\s*{_NUMBER}(?![^\s,|])", r"<\1,>\1"),
        ("≥", ">="),
        ("≤", "<="),
        (rf"\[\s*{_NUMBER}\s*,(?=[^,]*[\])])", r">=\1,"),
        (rf"\(\s*{_NUMBER}\s*,(?=[^,]*[\])])", r">\1,"),
        (rf",\s*{_NUMBER}\s*\]", r",<=\1"),
        (rf",\s*{_NUMBER}\s*\)", r",<\1"),
        (r"[\[(]\s*,|,\s*[\])]", ""),
        (rf"^between {_VERSION} and {_NUMBER}$", r">=\1,<=\2"),
        (
            rf"(?:from )?{_VERSION}(?: +(?:-|to|up to|through) +| *(?:\.\.+|\u2013) *){_NUMBER}{_END}",
            r">=\1,<=\2",
        ),
        (rf"(?:from )?{_VERSION} (?:before|prior to) {_VERSION}{_END}", r">=\1,<\2"),
        (rf"{_VERSION}(?:\+| onwards?| (?:and|or) (?:later|newer|above|higher|up)){_END}", r">=\1"),
        (rf"{_VERSION} (?:and|or) (?:earlier|older|below|lower){_END}", r"<=\1"),
        (r"\b(?:since|from) ", ">="),
        (r"\b(?:before|prior to) ", "<"),
        (r"\b(?:up to|through) ", "<="),
    )
]
_COMPARISON = re.compile(r"([<>]=?|==?)?\s*(v?\d[\w.+~^*:!-]*)")
_BETWEEN_COMPARISONS = re.compile(r"(?:[\s,|&]|and|or)*")
_OPENING_HALF = re.compile(r"(?:vers:\w+/)?[>≥][^<≤]*|[\[(][^\[\]()]*")
_CLOSING_HALF = re.compile(r"[<≤].*|[^\[\]()]*[\])]")


@dataclass(frozen=True)
class VersionRange:
    """The versions from `first` up to `last`, or up to just before `first_free`. Either end may be open."""

    text: str
    first: Version | None = None
    last: Version | None = None  # A branch includes all its releases.
    # The first version without the bug, as in <6.0.1. It is set only if `last` is not.
    first_free: Version | None = None

    def __str__(self) -> str:
        return self.text

    @property
    def start(self) -> Version | None:
        """The lowest version in the range.

        Pre-releases of its first release count, as they likely had the bug.
        """
        first = self.first
        is_release = first and first.stage == Stage.RELEASE and not first.metadata
        return first.earliest_prerelease if first and is_release else first

    @property
    def end(self) -> Version | None:
        """The lowest version after the range, or None if it has no upper bound."""
        if not (last := self.last):
            return self.first_free
        if last.is_wide and len(last.numbers) > 2:
            return replace(last.earliest_prerelease, numbers=(*last.numbers[:-1], last.numbers[-1] + 1))
        if last.is_wide:
            return Branch(last.epoch, last.branch.major + 1, 0).line
        return last.branch.following.line if last.is_line else last.successor

    @property
    def start_key(self) -> bytes:
        return self.start.key if self.start else b""

    @property
    def end_key(self) -> bytes:
        return self.end.key if self.end else b"\xff"

    @property
    def named(self) -> list[Version]:
        return [version for version in (self.first, self.last, self.first_free) if version]

    @property
    def affected_bounds(self) -> list[Version]:
        """The range's ends that have the bug.

        In >=1.2.3,<=1.2.x the branch is left out, since it holds 1.2.0 too.
        """
        if self.first and self.last and self.last.key < self.first.key:
            return [self.first]
        return [bound for bound in (self.first, self.last) if bound]

    def can_place(self, version: Version) -> bool:
        """Whether the version can be ordered against this range.

        A nightly's number does not say where on its branch it lies, and two streams have no common order.
        """
        stream = next((bound.stream for bound in self.named if bound.stream), "")
        return version.stream == stream or not (stream or version.stage == Stage.DATED)

    def holds(self, version: Version) -> bool:
        return self.can_place(version) and self.start_key <= version.key < self.end_key


def parse_ranges(texts: Iterable[str], scheme: str) -> list[VersionRange]:
    """The ranges among these texts, in order. One that was split at its comma is put together again."""
    ranges = [each for text in sorted(texts) if not parse(text, scheme) for each in _ranges_in(text, scheme)]
    whole = [each for each in ranges if each.start and each.end]
    halves = [each for each in ranges if each not in whole]
    return sorted([*whole, *_paired(halves)], key=lambda each: each.start_key)


def with_ranges_whole(items: Iterable[str]) -> list[str]:
    """Mends a list that was split at every comma, also at the one inside a range."""
    mended: list[str] = []
    for item in items:
        if mended and _OPENING_HALF.fullmatch(mended[-1]) and _CLOSING_HALF.fullmatch(item):
            mended[-1] += f",{item}"
        else:
            mended.append(item)
    return mended


def _ranges_in(text: str, scheme: str) -> list[VersionRange]:
    spelling = text.lower().strip()
    for pattern, meaning in _SPELLINGS:
        spelling = pattern.sub(meaning, spelling)
    if not (_BETWEEN_COMPARISONS.fullmatch(_COMPARISON.sub("", spelling)) and re.search("[<>=]", spelling)):
        return []
    halves = []
    for sign, written in _COMPARISON.findall(spelling):
        if not (version := parse(written, scheme)):
            return []
        halves.append(_compared(sign, version))
    ranges = _paired(halves)
    return [replace(ranges[0], text=text)] if len(ranges) == 1 else ranges


def _compared(sign: str, version: Version) -> VersionRange:
    text = f"{sign}{version}"
    exact = version.release if version.is_line else version
    if version.is_line and not version.text[-1].isdigit():  # "<2.x" ends where 2.0.0 begins.
        exact = version.branch.first_release
    match sign:
        case ">=":
            return VersionRange(text, first=version)
        case ">":
            return VersionRange(text, first=exact.successor)
        case "<=":
            is_major = version.is_line and "." not in version.text
            return VersionRange(text, last=replace(version, is_wide=True) if is_major else version)
        case "<":
            return VersionRange(text, first_free=exact)
    return VersionRange(text, version, version)


def _paired(halves: list[VersionRange]) -> list[VersionRange]:
    """Joins each lower bound to the upper bound that follows it."""

    def joined() -> Iterator[VersionRange]:
        opened = None
        # Where one range ends and the next begins, the end goes first.
        for half in sorted(
            halves, key=lambda each: (each.first.key if each.first else each.end_key, bool(each.first))
        ):
            if opened and not half.first:
                half, opened = replace(half, text=f"{opened},{half}", first=opened.first), None
            if half.end:
                yield half
            else:
                opened = opened or half
        if opened:
            yield opened

    return list(joined())
