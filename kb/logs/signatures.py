"""Signatures: phrases and patterns by which a symptom's author says what is, and is not, the bug."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import re2
from ahocorasick_rs import BytesAhoCorasick

from kb.logs.lines import LogLine, lines_in
from kb.logs.pieces import Piece

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.never_capture = True
_TOKEN = re.compile(
    r"""(?sx) \\Q.*?(?:\\E|$) | \\[pPx]\{[^}]*+\} | \\[pP]\w | \\x\w\w | \\\d++ | \\.
      | \[\^?\]?(?:\[:\w++:\]|\\.|[^\]])*+\] | \{\d++,?\d*+\} | ."""
)
_LINES_UNWRAPPED = 3000
_SIGHTINGS_KEPT = 20


class Signature(NamedTuple):
    """RE2 patterns that a log must all match, and ones that rule the bug out."""

    required: tuple[str, ...]
    forbidden: tuple[str, ...]

    @classmethod
    def of(cls, required: Sequence[str], forbidden: Sequence[str], pattern: str) -> "Signature":
        return cls((*_patterns(required), *([f"(?m){pattern}"] if pattern else [])), _patterns(forbidden))

    @property
    def specificity(self) -> int:
        """How many characters it spells out. `error: .*` has few."""
        return sum(min(sum(map(len, each)) for each in _literals(pattern)) for pattern in self.required)


def _patterns(phrases: Sequence[str]) -> tuple[str, ...]:
    """A phrase is found in any letter case, however it is spaced or wrapped."""
    return tuple(
        "(?i)" + r"\s+".join(map(re2.escape, phrase.split())) for phrase in phrases if phrase.strip()
    )


def pattern_error(pattern: str) -> str:
    """Why a pattern cannot be used, or nothing."""
    try:
        compiled = re2.compile(pattern, _OPTIONS)
    except (re2.error, UnicodeError) as error:
        reason = error.args[0]
        return (
            f"Not an RE2 pattern: {reason.decode(errors='replace') if isinstance(reason, bytes) else error}."
        )
    return "This pattern matches every log." if compiled.search("") else ""


@lru_cache(maxsize=2000)
def _compiled(pattern: str) -> Any:
    return None if pattern_error(pattern) else re2.compile(pattern, _OPTIONS)


@lru_cache(maxsize=100_000)
def _literals(pattern: str) -> list[list[bytes]]:
    """For each alternative of a pattern, texts that every match of it holds, in lower case."""
    alternatives: list[list[str]] = [[""]]
    depth = 0
    for token in _TOKEN.findall(pattern):
        runs = alternatives[-1]
        depth += (token == "(") - (token == ")")
        character = token[-1] if len(token) == 1 or (token[0] == "\\" and not token[1].isalnum()) else ""
        if depth == 0 and token == "|":
            alternatives.append([""])
        elif depth == 0 and (token in "?*" or token.startswith("{0")):
            runs[-1:] = [runs[-1][:-1], ""]
        elif depth or token in ").+^$" or not _is_searchable(character):
            runs.append("")
        else:
            runs[-1] += character
    return [[run.lower().encode() for run in runs if run] for runs in alternatives]


def _is_searchable(character: str) -> bool:
    """Logs escape quotes and rewrap spaces, and only ASCII is put in lower case for the scan."""
    has_no_case = character.isascii() or character.lower() == character.upper()
    return has_no_case and character.isprintable() and character not in ' "\\'


class PatternSet:
    """Any number of patterns. One is compiled only when a text holds what it spells out."""

    def __init__(self, patterns: Iterable[str]) -> None:
        alternatives = [(pattern, runs) for pattern in set(patterns) for runs in _literals(pattern)]
        holders = Counter(run for _, runs in alternatives for run in set(runs))
        self._unfiltered = {pattern for pattern, runs in alternatives if not runs}
        by_trigger = defaultdict(list)
        for pattern, runs in alternatives:
            if runs:
                trigger = max(runs, key=lambda run: (min(len(run), 5), -holders[run], len(run)))
                by_trigger[trigger].append((pattern, runs))
        self._triggered = list(by_trigger.values())
        self._triggers = BytesAhoCorasick(list(by_trigger))

    def possible_in(self, lowered: bytes) -> tuple[set[str], list[int]]:
        """The patterns that may match, and where the text holds a part of one."""
        found = self._triggers.find_matches_as_indexes(lowered, overlapping=True)
        holds = lru_cache(maxsize=None)(lowered.__contains__)
        by_trigger = {
            trigger: [pattern for pattern, runs in self._triggered[trigger] if all(map(holds, runs))]
            for trigger in {trigger for trigger, _, _ in found}
        }
        places = [start for trigger, start, _ in found if by_trigger[trigger]]
        return self._unfiltered.union(*by_trigger.values()), places


class SearchedLines:
    """Each line twice, unwrapped and as it was logged, since an author may have copied from either."""

    def __init__(self, lines: Sequence[LogLine]) -> None:
        logged = {line.number: line.logged for line in lines}
        self._numbers = [*(line.number for line in lines), *logged]
        texts = [*(" " * line.indent + line.message for line in lines), *logged.values()]
        encoded = [text.encode(errors="replace") for text in texts]
        self._ends = list(accumulate(len(text) + 1 for text in encoded))
        self._text = b"\n".join(encoded)

    def matching(self, patterns: PatternSet) -> set[str]:
        return set(filter(self.find, patterns.possible_in(self._text.lower())[0]))

    def find(self, pattern: str) -> dict[int, str]:
        """The first match: the number of each line that it touches, with the text that it takes there."""
        if not (found := _compiled(pattern) and _compiled(pattern).search(self._text)):
            return {}
        first = bisect_right(self._ends, found.start())
        pieces = found[0].decode(errors="replace").split("\n")[:100]
        return {
            self._numbers[index]: piece for index, piece in enumerate(pieces, start=first) if piece.strip()
        }


class PatternWatcher:
    """Picks the lines of a long log that the patterns match, as they were logged or unwrapped."""

    def __init__(self, patterns: PatternSet) -> None:
        self._patterns = patterns
        self._times: Counter[str] = Counter()

    def __call__(self, piece: Piece) -> Iterator[int]:
        possible, places = self._patterns.possible_in(piece.lowered)
        if not (possible := {each for each in possible if self._times[each] < _SIGHTINGS_KEPT}):
            return
        numbers = np.unique(piece.numbers_at(np.array(places, np.intp)))[:_LINES_UNWRAPPED].tolist()
        near = sorted({number + step for number in numbers for step in range(-3, 4)})
        lines = [line for n in near if n in piece.numbers for line in lines_in(n, piece.text(n))]
        unwrapped = SearchedLines(lines)
        for pattern in possible:
            found = list(unwrapped.find(pattern)) or _lines_matched(pattern, piece)
            self._times[pattern] += bool(found)
            yield from range(min(found), max(found) + 1)[:100] if found else ()


def _lines_matched(pattern: str, piece: Piece) -> list[int]:
    found = _compiled(pattern) and _compiled(pattern).search(piece.data)
    return piece.numbers_at(np.array([found.start(), found.end() - 1])).tolist() if found else []
