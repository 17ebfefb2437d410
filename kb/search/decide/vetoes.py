"""Contradictions: however much a failure shares with a symptom, one of these rules the bug out."""

from collections.abc import Set
from enum import Enum, auto

from kb.logs.ports import are_other_services
from kb.logs.words import WordShape
from kb.search.decide.alignment import Alignment, Gap
from kb.search.decide.statements import Statement

# Rarity runs from 0 to 1. Below the first of these a word is as common as "the" or "error".
_NO_STOP_WORD, _RARE = 0.2, 0.5
_STOCK_BELOW = 3
_SHORT_SLOT, _FEW_WORDS = 4, 10


class Veto(Enum):
    SAYS_NOTHING = auto()
    OTHER_CODE = auto()
    OTHER_SERVICE = auto()
    OTHER_NAME = auto()
    OTHER_SUBJECT = auto()
    OTHER_ENDING = auto()
    OTHER_SITE = auto()
    OTHER_EXCEPTION = auto()  # A logger's line is the same, and the exception under it is not.
    # The paste shares only what goes with the report's own error, and has another beside it.
    OTHER_CAUSE = auto()
    OUTDONE = auto()  # Another failure of the paste is the symptom, and this one differs from it.
    UNCONFIRMED = auto()  # The symptom is only suggested, or has a signature that the log does not meet.
    FORBIDDEN = auto()
    DISMISSED = auto()  # Someone said "Not this bug".


def contradiction(alignment: Alignment, features: dict[str, float], title: set[int]) -> Veto | None:
    """The first contradiction between the two sides, if there is one. `title` holds the title's words."""
    pasted, recorded = alignment.pasted, alignment.recorded
    if recorded.failure.names_no_cause:
        return Veto.SAYS_NOTHING
    if _has_other_code(alignment):
        return Veto.OTHER_CODE
    if are_other_services(pasted.failure.ports, recorded.failure.ports):
        return Veto.OTHER_SERVICE
    if _disagree(pasted.subjects, recorded.subjects) and not _is_thrown_from_one_place(pasted, recorded):
        return Veto.OTHER_NAME
    if _has_other_subject(alignment, title):
        return Veto.OTHER_SUBJECT
    if features["other_ending"] == 1:
        return Veto.OTHER_ENDING
    return Veto.OTHER_SITE if features["other_site"] and _is_stock(recorded) else None


def _is_stock(statement: Statement) -> bool:
    """Whether many errors could have this message: it is common, or is a few plain words that name nothing,
    such as "concurrent map writes".
    """
    is_plain = len(statement.ids) <= _FEW_WORDS and set(statement.shapes) <= {WordShape.PLAIN}
    return is_plain or sum(rarity**2 for rarity in statement.pairs.values()) < _STOCK_BELOW


def _disagree(ours: Set[object], theirs: Set[object]) -> bool:
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _is_thrown_from_one_place(pasted: Statement, recorded: Statement) -> bool:
    return bool(pasted.frames) and pasted.frames[:1] == recorded.frames[:1]


def _has_other_code(alignment: Alignment) -> bool:
    """Whether each side has a code that the other lacks, in one place or with none in common."""
    pasted, recorded = alignment.pasted, alignment.recorded
    if not (pasted.codes - recorded.everywhere and recorded.codes - pasted.everywhere):
        return False
    return pasted.codes.isdisjoint(recorded.codes) or any(
        _swaps(alignment, gap, WordShape.CODE) for gap in alignment.gaps if gap.is_slot
    )


def _has_other_subject(alignment: Alignment, title: set[int]) -> bool:
    """Whether the failure has another word where the symptom has one that may not vary.

    A word of the bug's title may not. Nor may an identifier, unless the title names another one that both
    have.
    """
    pasted, recorded = alignment.pasted, alignment.recorded
    named = {
        n for n, word in enumerate(recorded.ids) if word in title and recorded.rarities[n] > _NO_STOP_WORD
    }
    is_about_another = any(
        recorded.shapes[n] in (WordShape.IDENTIFIER, WordShape.CODE)
        and recorded.rarities[n] > _RARE
        and recorded.ids[n] in pasted.words
        for n in named
    )
    for gap in (gap for gap in alignment.gaps if gap.is_slot and gap.pasted.start and gap.recorded.start):
        size = max(len(gap.pasted), len(gap.recorded))
        loses_named = any(n in named and recorded.ids[n] not in pasted.words for n in gap.recorded)
        if size <= 2 and loses_named and any(pasted.ids[n] not in recorded.words for n in gap.pasted):
            return True
        is_swapped = _swaps(alignment, gap, WordShape.IDENTIFIER) or _replaces_identifier(alignment, gap)
        if size <= _SHORT_SLOT and (loses_named or not is_about_another) and is_swapped:
            return True
    return False


def _replaces_identifier(alignment: Alignment, gap: Gap) -> bool:
    """Whether one word stands in the place of an identifier.

    It is then one too, even if plain like `dlopen`.
    """
    if not len(gap.pasted) == len(gap.recorded) == 1:
        return False
    pasted, recorded, n, m = alignment.pasted, alignment.recorded, gap.pasted[0], gap.recorded[0]
    is_own = pasted.ids[n] not in recorded.everywhere and recorded.ids[m] not in pasted.everywhere
    return is_own and WordShape.IDENTIFIER in (pasted.shapes[n], recorded.shapes[m])


def _swaps(alignment: Alignment, gap: Gap, shape: int) -> bool:
    """Whether each side has a word of this shape in the gap that the other lacks."""

    def has_own(side: Statement, other: Statement, places: range) -> bool:
        return any(side.shapes[n] == shape and side.ids[n] not in other.words for n in places)

    pasted, recorded = alignment.pasted, alignment.recorded
    return has_own(pasted, recorded, gap.pasted) and has_own(recorded, pasted, gap.recorded)
