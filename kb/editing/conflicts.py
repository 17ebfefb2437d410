"""Joins a person's changes to what others have saved, and finds what of theirs would be overwritten.

Saving again overrides only the values that the person was shown: each is named by its `Conflict.key`.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pydantic_core import to_json

from kb.records import ErratumRecord, LinkRecord, Plain, Record
from kb.versions import branch_of
from kb.writing.history import FieldChange, differences
from kb.writing.item_identity import identity
from kb.writing.parts import SCALARS

# A branch has one first fix and one target, so two people who each name one contradict each other.
_ONE_A_BRANCH = ("fixed_in", "targets")
# Two copies of an item may differ in these without disagreeing.
_INCIDENTAL = ("source", "text")


class Conflict(NamedTuple):
    """Two people's differing values for a field or a list's item. None stands for a removed item."""

    field: str
    theirs: Any
    mine: Any

    @property
    def key(self) -> str:
        return hashlib.sha256(to_json([self.field, self.theirs])).hexdigest()[:16]


class ConflictError(Exception):
    """Saving would overwrite what its author has not seen."""

    def __init__(self, message: str, conflicts: Sequence[Conflict] = ()) -> None:
        super().__init__(message)
        self.conflicts = conflicts


def refuse_unseen(conflicts: Iterable[Conflict], seen: Collection[str]) -> None:
    if unseen := [each for each in conflicts if each.key not in seen]:
        raise ConflictError("This would overwrite what someone else saved.", unseen)


def join_changes(
    mine: Sequence[FieldChange], base: Record, now: Record
) -> tuple[list[FieldChange], list[Conflict]]:
    """Restates my changes to `base` as changes to `now`, and lists what of theirs those would overwrite."""
    theirs = list(differences(base, now))
    steps: list[FieldChange | Conflict] = []
    for field in dict.fromkeys(each.field for each in mine):
        own, others = ([each for each in side if each.field == field] for side in (mine, theirs))
        held = getattr(now, field)
        if field in SCALARS:
            steps += _join_value(own[0], held)
        elif isinstance(own[0].items[0], str):
            steps += _join_names(own, others, getattr(base, field), held)
        else:
            steps += _join_items(own, others, held)
    return (
        [each for each in steps if isinstance(each, FieldChange) and each.old != each.new],
        [each for each in steps if isinstance(each, Conflict)],
    )


def _join_value(mine: FieldChange, held: Any) -> Iterator[FieldChange | Conflict]:
    if held not in (mine.old, mine.new):
        yield Conflict(mine.field, held, mine.new)
    yield mine._replace(old=held)


def _join_names(
    mine: Sequence[FieldChange], theirs: Sequence[FieldChange], base: Sequence[str], held: Sequence[str]
) -> Iterator[FieldChange | Conflict]:
    """Joins lists of versions or platforms. Both sides' additions stay, unless they fill the same place."""
    field = mine[0].field
    (my_old, my_new), (their_old, their_new) = (
        ({each.old for each in side} - {None}, {each.new for each in side} - {None})
        for side in (mine, theirs)
    )
    only_mine, only_theirs = my_new - their_new, their_new - my_new
    share_a_branch = field in _ONE_A_BRANCH and {*map(branch_of, only_mine)} & {*map(branch_of, only_theirs)}
    if not (only_theirs and (my_old & their_old or share_a_branch)):
        yield from mine
        return
    # The person sees one box, so what it holds becomes the whole list.
    wanted = [name for name in base if name not in my_old] + [each.new for each in mine if each.new]
    yield Conflict(field, ", ".join(held), ", ".join(wanted))
    yield from (FieldChange(field, name, None) for name in held if name not in wanted)
    yield from (FieldChange(field, None, name) for name in wanted if name not in held)


def _join_items(
    mine: Sequence[FieldChange], theirs: Sequence[FieldChange], held: Sequence[Plain]
) -> Iterator[FieldChange | Conflict]:
    became = {each.old: each.new for each in theirs}
    leaving = {became.get(each.old, each.old) for each in mine if each.old}
    staying = {_place(item): item for item in held if item not in leaving}
    for field, old, new in mine:
        if old is None:
            yield from _join_addition(field, staying.get(_place(new)), new)
            continue
        current = became.get(old, old)
        if current and new:
            new = current.but(**{name: value for name, value in new if value != getattr(old, name)})
        if current not in (old, new):
            yield Conflict(field, current, new)
        yield FieldChange(field, current, new)


def _place(item: Plain) -> object:
    """Returns a key of which a list may hold only one item. All "duplicate of" links share one."""
    is_original = isinstance(item, LinkRecord) and item.kind == "duplicate_of" and not item.suggested
    return "duplicate_of" if is_original else identity(item)


def _join_addition(field: str, held: Any, new: Any) -> Iterator[FieldChange | Conflict]:
    if held is None:
        yield FieldChange(field, None, new)
        return
    merged = with_held_details(new, held) if identity(new) == identity(held) else new
    # What an import only suggested is nobody's work, but an erratum's details belong to all its bugs.
    is_guess = getattr(held, "suggested", False) and not isinstance(held, ErratumRecord)
    if details_disagree(new, held) and not is_guess:
        yield Conflict(field, held, merged)
    yield FieldChange(field, held, merged)


def with_held_details(new: Any, held: Any) -> Any:
    """Returns the item on record with the details that `new` states. Adding a suggested item confirms it."""
    stated = {name: value for name, value in new if value and name != "suggested"}
    if hasattr(held, "suggested"):
        stated["suggested"] = held.suggested and new.suggested
    return held.but(**stated)


def details_disagree(new: Plain, held: Plain) -> bool:
    """Whether both state a detail, and state it differently."""
    return any(
        value and getattr(held, name) and value != getattr(held, name)
        for name, value in new
        if name not in _INCIDENTAL
    )
