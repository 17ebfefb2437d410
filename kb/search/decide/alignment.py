"""Lines up a failure with a symptom, word by word."""

from typing import NamedTuple

from rapidfuzz.distance import Indel

from kb.search.decide.statements import Statement

_LONGEST_SLOT = 8


class Gap(NamedTuple):
    """The words between two runs that agree (or outside them all), as indexes on each side."""

    pasted: range
    recorded: range
    is_inner: bool

    @property
    def is_slot(self) -> bool:
        """Whether each side has a few words of its own here, like a blank filled in differently in one
        message.
        """
        sizes = len(self.pasted), len(self.recorded)
        return all(sizes) and (min(sizes) if self.is_inner else max(sizes)) <= _LONGEST_SLOT


class Alignment(NamedTuple):
    """Two statements lined up.

    Each `…_agrees` list says of each word on its side whether the other has it.
    """

    pasted: Statement
    recorded: Statement
    pasted_agrees: list[bool]
    recorded_agrees: list[bool]
    gaps: list[Gap]


def align(pasted: Statement, recorded: Statement) -> Alignment:
    pasted_agrees, recorded_agrees = [False] * len(pasted.ids), [False] * len(recorded.ids)
    gaps = []
    at_pasted = at_recorded = 0
    for start, recorded_start, size in _common_runs(pasted.ids, recorded.ids):
        if start > at_pasted or recorded_start > at_recorded:
            is_inner = size > 0 and at_pasted > 0
            gaps.append(Gap(range(at_pasted, start), range(at_recorded, recorded_start), is_inner))
        at_pasted, at_recorded = start + size, recorded_start + size
        pasted_agrees[start:at_pasted] = recorded_agrees[recorded_start:at_recorded] = [True] * size
    return Alignment(pasted, recorded, pasted_agrees, recorded_agrees, gaps)


def _common_runs(pasted: list[int], recorded: list[int]) -> list[tuple[int, int, int]]:
    """The runs of words that agree, each as its start on both sides and its length. The last is empty."""
    runs: list[tuple[int, int, int]] = []
    for start, recorded_start, size in Indel.editops(pasted, recorded).as_matching_blocks():
        # The longest common subsequence may pick a repeated word early; join it to its own run.
        while runs and size:
            last_size = runs[-1][2]
            if last_size > min(start, recorded_start) or (
                pasted[start - last_size : start] != recorded[recorded_start - last_size : recorded_start]
            ):
                break
            runs.pop()
            start, recorded_start, size = start - last_size, recorded_start - last_size, size + last_size
        runs.append((start, recorded_start, size))
    return runs
