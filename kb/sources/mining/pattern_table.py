"""Tells which of many patterns a sentence matches, in about the time that trying one of them takes."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import re2

_LOOKAROUND = re.compile(r"\(\?<?[!=][^()]*\)")
_BOUNDED_GAP = re.compile(r"\.\{0,\d+\}")
# RE2 and Python agree on what a letter and a space are only in text such as this.
_PRINTABLE_ASCII = re.compile("[ -~]*")


class PatternTable:
    """RE2 tries a looser form of every pattern in one pass, and Python checks only those that it found."""

    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._patterns = [(name, re.compile(pattern)) for name, pattern in patterns.items()]

    def names_matching(self, sentence: str) -> set[str]:
        candidates = self._patterns
        if _PRINTABLE_ASCII.fullmatch(sentence):
            candidates = [candidates[place] for place in self._loose.Match(sentence) or ()]
        return {name for name, pattern in candidates if pattern.search(sentence)}

    @cached_property
    def _loose(self) -> Any:
        """An RE2 set of the patterns without their lookarounds, which RE2 lacks, and with no bounds on their
        gaps, which would need too many states.
        """
        loose = re2.Set.SearchSet()
        for _, pattern in self._patterns:
            loose.Add(_BOUNDED_GAP.sub(".*", _LOOKAROUND.sub("", pattern.pattern)))
        loose.Compile()
        return loose
