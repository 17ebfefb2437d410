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
# This splits an RE2 pattern into escapes, character classes, counts such as `{2,3}`, and single characters.
_TOKEN = re.compile(
    r"""(?sx) \\Q.*?(?:\\E|$) | \\[pPx]\{[^}]*+\} | \\[pP]\w | \\x\w\w | \\\d++ | \\.
      | \[\^?\]?(?:\[:\w++:\]|\\.|[^\]])*+\] | \{\d++,?\d*+\} | ."""
)
_LINES_UNWRAPPED = 3000
# A pattern is no longer looked for once it has matched in this many pieces.
_MOST_PIECES_MATCHED = 20


class Signature(NamedTuple):
    """RE2 patterns that a log must all match, and ones that rule the bug out."""

    required: tuple[str, ...]
    forbidden: tuple[str, ...]

    @classmethod
    def of(cls, required: Sequence[str], forbidden: Sequence[str], pattern: str) -> "Signature":
        return cls((*_patterns(required), *([f"(?m){pattern}"] if pattern else [])), _patterns(forbidden))

    @property
    def specificity(self) -> int:
        """How many literal characters the required patterns hold.

        A vague one, such as `error: .*`, has few.
        """
        return sum(min(sum(map(len, each)) for each in _literals(pattern)) for pattern in self.required)


def _patterns(phrases: Sequence[str]) -> tuple[str, ...]:
    """A pattern for each phrase, which finds it in any letter case, however it is spaced or wrapped."""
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
    r"""For each alternative of a pattern, the texts that every match of it holds, in lower case.

    `Disk \d+ full|quota` gives [[b"disk", b"full"], [b"quota"]].
    """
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
    """Whether a character can be looked for as it is.

    Logs escape quotes and rewrap spaces, and the scan puts only ASCII in lower case.
    """
    has_no_case = character.isascii() or character.lower() == character.upper()
    return has_no_case and character.isprintable() and character not in ' "\\'


class PatternSet:
    """Many patterns, with a quick filter: one is compiled and run only on a text that holds its literals."""

    def __init__(self, patterns: Iterable[str]) -> None:
        alternatives = [(pattern, runs) for pattern in set(patterns) for runs in _literals(pattern)]
        holders = Counter(run for _, runs in alternatives for run in set(runs))
        self._unfiltered = {pattern for pattern, runs in alternatives if not runs}
        by_trigger = defaultdict(list)
        for pattern, runs in alternatives:
            if runs:
                # Each alternative is looked for by one literal: a long one that few others share.
                trigger = max(runs, key=lambda run: (min(len(run), 5), -holders[run], len(run)))
                by_trigger[trigger].append((pattern, runs))
        self._triggered = list(by_trigger.values())
        self._triggers = BytesAhoCorasick(list(by_trigger))

    def possible_in(self, lowered: bytes) -> tuple[set[str], list[int]]:
        """The patterns that may match, and where the text holds a part of one."""
        found = self._triggers.find_matches_as_indexes(lowered, overlapping=True)
        is_in_text = lru_cache(maxsize=None)(lowered.__contains__)
        by_trigger = {
            trigger: [pattern for pattern, runs in self._triggered[trigger] if all(map(is_in_text, runs))]
            for trigger in {trigger for trigger, _, _ in found}
        }
        places = [start for trigger, start, _ in found if by_trigger[trigger]]
        return self._unfiltered.union(*by_trigger.values()), places


class SearchedLines:
    """Lines to search with patterns.

    Each is there twice, unwrapped and as it was logged, since a pattern's author may have copied from either.
    """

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
        """The first match, as the matched text on each line by that line's number.

        It is empty if there is none.
        """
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
        if not (possible := {each for each in possible if self._times[each] < _MOST_PIECES_MATCHED}):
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
