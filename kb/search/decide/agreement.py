"""Measures what speaks for and against a failure being the error of one symptom."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from kb.logs.words import WordShape
from kb.search.decide.alignment import Alignment, Gap
from kb.search.decide.statements import Statement

_LONGEST_SENTENCE = 6
# A shared mass of this much counts as fully distinctive. One very rare word has a mass of about 1.
_FULLY_TELLING, _FULLY_TELLING_WORDING = 4, 6
_LONG_TRACE = 6
_NEARLY_ALL = 0.97
_WORDING = (WordShape.PLAIN, WordShape.IDENTIFIER, WordShape.CODE)
_IDENTIFYING = (WordShape.IDENTIFIER, WordShape.CODE)


def measure_agreement(alignment: Alignment, title: set[int]) -> dict[str, float]:
    """The features of a comparison, each from 0 to about 1.

    `title` holds the ids of the words in the bug's title.
    """
    pasted, recorded = alignment.pasted, alignment.recorded
    slots = [gap for gap in alignment.gaps if gap.is_slot]
    named = [
        (recorded.rarities[n] ** 2, word in pasted.everywhere)
        for n, word in enumerate(recorded.ids)
        if word in title
    ]
    against = {
        "named_missing": _peak(mass for mass, is_found in named if not is_found),
        "other_ending": _other_ending(alignment),
        "other_site": float(_has_other_site(pasted, recorded)),
    }
    template, failure_template = (
        _template_held(recorded, pasted, title),
        _template_held(pasted, recorded, set()),
    )
    has_same_wording = min(template, failure_template) > _NEARLY_ALL
    return against | {
        "symptom_held": _held(recorded, pasted),
        "failure_held": _held(pasted, recorded),
        "symptom_template": template,
        "failure_template": failure_template,
        "same_wording": has_same_wording * _telling_wording(recorded) * (1 - against["named_missing"]),
        "identical": float(pasted.ids == recorded.ids),
        "telling": min(
            sum(mass for key, mass in recorded.masses.items() if key in pasted.masses) / _FULLY_TELLING, 1
        ),
        "about_the_same": template
        * _peak(mass for mass, is_found in named if is_found)
        * (1 - max(against.values())),
        "same_ending": min(_ending_held(pasted, recorded), _ending_held(recorded, pasted)),
        "same_values": _share((1, word in pasted.everywhere) for word in recorded.values),
        "same_site": _peak(
            rarity
            for frame, rarity in zip(pasted.frames[:4], pasted.frame_rarities, strict=False)
            if frame in recorded.frames[:4]
        ),
        "same_trace": sum(
            rarity
            for frame, rarity in zip(pasted.frames, pasted.frame_rarities, strict=True)
            if frame in recorded.frames
        )
        / _LONG_TRACE,
        "other_identifier": _peak(_swapped(alignment, gap, _IDENTIFYING) for gap in slots),
        "other_name": _peak(_swapped(alignment, gap, (WordShape.NAME,)) for gap in slots),
        "other_word": _peak(_swapped(alignment, gap, _WORDING) for gap in slots),
        "extra_sentence": _own_sentence(pasted, recorded),
    }


def _held(side: Statement, other: Statement) -> float:
    """The share of one side's mass that the other has too.

    If the other has no message, or no frames, then that part is not compared.
    """
    compared = (
        each for each in side.masses.items() if (other.frames if isinstance(each[0], tuple) else other.ids)
    )
    return _share((mass, key in other.masses) for key, mass in compared)


def _template_held(side: Statement, other: Statement, title: set[int]) -> float:
    """The share of one side's pairs of words that the other has, ignoring the names that only one side has.

    Pairs before the first shared one count for a third, since they only wrap the message.
    """

    def kept(one: Statement, another: Statement) -> list[int]:
        return [
            n
            for n, word in enumerate(one.ids)
            if one.shapes[n] != WordShape.NAME or word in another.words or word in title
        ]

    theirs = set(pairwise(other.ids[n] for n in kept(other, side)))
    pairs = [
        (side.rarities[n] + side.rarities[m], (side.ids[n], side.ids[m]) in theirs)
        for n, m in pairwise(kept(side, other))
    ]
    first = next((n for n, (_, is_held) in enumerate(pairs) if is_held), 0)
    return (
        _share([*((mass / 3, False) for mass, _ in pairs[:first]), *pairs[first:]])
        if pairs
        else _held(side, other)
    )


def _telling_wording(statement: Statement) -> float:
    """How distinctive a message is, from 0 to 1, once the user's own names are taken out of it."""
    pairs = zip(statement.pair_ids, pairwise(statement.shapes), strict=True)
    mass = sum(statement.pairs[pair] ** 2 for pair, shapes in pairs if WordShape.NAME not in shapes)
    return min(mass / _FULLY_TELLING_WORDING, 1)


def _ending_held(side: Statement, other: Statement) -> float:
    """The share of one side's last few words that the other has. Rare words count for more."""
    return _share((side.rarities[n] + 0.3, side.ids[n] in other.words) for n in side.ending)


def _swapped(alignment: Alignment, gap: Gap, shapes: Sequence[int]) -> float:
    """How surely each side has its own word of these shapes in the gap: the lesser of the two rarities."""
    sides = (
        (alignment.pasted, alignment.recorded, gap.pasted),
        (alignment.recorded, alignment.pasted, gap.recorded),
    )
    return min(
        _peak(
            side.rarities[n]
            for n in places
            if side.shapes[n] in shapes and side.ids[n] not in other.everywhere
        )
        for side, other, places in sides
    )


def _other_ending(alignment: Alignment) -> float:
    """How far, from 0 to 1, both sides end a line in words of their own.

    That matters since a wrapped error ends with its cause.
    """
    pasted, recorded = alignment.pasted, alignment.recorded

    def own_wording(side: Statement, other: Statement, places: range) -> float:
        line = side.lines[places.start]
        on_line = [n for n in places if side.lines[n] is line]
        if side.lines[on_line[-1] + 1 : on_line[-1] + 2] == [line] and places.stop < len(side.ids) - 1:
            return 0
        own = (
            n for n in on_line[:8] if side.shapes[n] in _WORDING and side.pair_ids[n - 1] not in other.pairs
        )
        # Two words are enough, unless they are among the commonest.
        return min(sum(min(side.rarities[n] * 2 + 0.3, 1) for n in own), 2) / 2

    return _peak(
        min(own_wording(pasted, recorded, gap.pasted), own_wording(recorded, pasted, gap.recorded))
        for gap in alignment.gaps
        if gap.pasted and gap.recorded and gap.pasted.start and gap.recorded.start
    )


def _own_sentence(side: Statement, other: Statement) -> float:
    """The length of the longest run of ordinary words that the other side lacks, scaled from 0 to 1."""
    longest = run = 0
    for place, pair in enumerate(side.pair_ids):
        run = 0 if pair in other.pairs else run + (side.shapes[place + 1] == WordShape.PLAIN)
        longest = max(longest, run)
    return min(max(longest - 1, 0) / _LONGEST_SENTENCE, 1)


def _has_other_site(pasted: Statement, recorded: Statement) -> bool:
    """Whether both have a trace, and neither's innermost frame is among the other's frames."""
    ours, theirs = pasted.frames, recorded.frames
    return bool(ours and theirs) and ours[0] not in theirs and theirs[0] not in ours


def _share(masses: Iterable[tuple[float, bool]]) -> float:
    """The share of the total mass that is in the pairs marked True."""
    held = total = 0.0
    for mass, is_held in masses:
        total += mass
        held += mass * is_held
    return held / total if total else 0.0


def _peak(values: Iterable[float]) -> float:
    return max(values, default=0.0)
