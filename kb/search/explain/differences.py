"""Names the few places where a failure and a symptom disagree in a way that a person would care about."""

from kb.logs.frames import frame_of
from kb.logs.words import WORD, WordShape, spellings
from kb.search.decide.alignment import Alignment
from kb.search.decide.statements import Statement
from kb.search.matches import Disagreement

MOST_DIFFERENCES = 3
_MOST_WORDS = 10
_TELLING = 0.3


def differences(alignment: Alignment) -> tuple[Disagreement, ...]:
    """The main disagreements: codes first, then identifiers, other words, and where it was thrown."""
    pasted, recorded = alignment.pasted, alignment.recorded
    found: dict[Disagreement, tuple[int, float]] = {}
    for gap in alignment.gaps:
        ours, theirs = _own(pasted, gap.pasted, recorded), _own(recorded, gap.recorded, pasted)
        shapes = [{side.shapes[n] for n in own} for side, own in ((pasted, ours), (recorded, theirs))]
        shape = next(
            (each for each in (WordShape.CODE, WordShape.IDENTIFIER) if each in shapes[0] & shapes[1]), None
        )
        if shape:
            ours = [n for n in ours if pasted.shapes[n] == shape][:1]
            theirs = [n for n in theirs if recorded.shapes[n] == shape][:1]
        elif not (ours and theirs and (gap.is_inner or gap.pasted.start)):
            continue
        rarity = min(max(pasted.rarities[n] for n in ours), max(recorded.rarities[n] for n in theirs))
        difference = Disagreement(_written(pasted, ours), _written(recorded, theirs))
        if all(difference) and (shape or rarity >= _TELLING or not gap.is_inner):
            found.setdefault(difference, (shape or 0, rarity))
    listed = sorted(found, key=found.__getitem__, reverse=True)
    return tuple([*listed, *_other_site(pasted, recorded)][:MOST_DIFFERENCES])


def _own(side: Statement, gap: range, other: Statement) -> list[int]:
    """The indexes of the words in a gap that only this side has, on the first line that has any."""
    own = [n for n in gap if side.ids[n] not in other.words]
    return [n for n in own if side.lines[n] is side.lines[own[0]]]


def _written(side: Statement, places: list[int]) -> str:
    """The message's text from the first of these words to the last, or "" if they are far apart."""
    if places[-1] - places[0] >= _MOST_WORDS:
        return ""
    line = side.lines[places[0]]
    spelled, text = spellings(line.message), line.message
    start = end = 0
    for place in range(side.lines.index(line), places[-1] + 1):
        found = [(at, way) for way in spelled.get(side.ids[place], ()) if (at := text.find(way, end)) >= 0]
        at, way = min(found, default=(end, ""))
        start, end = at if place == places[0] else start, at + len(way)
    return text[start:end]


def _other_site(pasted: Statement, recorded: Statement) -> list[Disagreement]:
    if not (pasted.frames and recorded.frames) or pasted.frames[0] in recorded.frames:
        return []
    ours, theirs = (
        ".".join(WORD.findall(frame_of(each.failure.frames[0].message) or "")) for each in (pasted, recorded)
    )
    return [Disagreement(ours, theirs)]
