"""What changed between two versions of a record, and how to make or undo those changes."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from kb.models import Bug, Change, User
from kb.records import Plain, Record
from kb.sources.mining.advice import ADVICE, source_of
from kb.writing.item_identity import identity, paired
from kb.writing.parts import LISTS, SCALARS

_READERS = {field: TypeAdapter(Record.__annotations__[field]) for field in (*SCALARS, *LISTS)}
Subject = tuple[str, Hashable]


@dataclass(frozen=True)
class Author:
    """Who writes. What is written `by_hand` survives later imports."""

    name: str
    by_hand: bool = False
    user: User | None = None

    @classmethod
    def person(cls, user: User) -> Self:
        return cls(str(user)[:200], by_hand=True, user=user)


class FieldChange(NamedTuple):
    """In a list, an added item has no `old` and a removed one has no `new`."""

    field: str
    old: Any
    new: Any

    @classmethod
    def of(cls, change: Change) -> Self:
        return cls(change.field, _read(change.field, change.old), _read(change.field, change.new))

    @property
    def items(self) -> list[Any]:
        return [item for item in (self.old, self.new) if item is not None]

    @property
    def subjects(self) -> set[Subject]:
        """The field or the item that changed."""
        if self.field in SCALARS:
            return {(self.field, None)}
        return {(self.field, identity(item)) for item in self.items}

    @property
    def sources(self) -> set[str | None]:
        """The keys of the comments that its values came from."""
        if self.field in ADVICE:
            return set(map(source_of, self.items))
        return {getattr(item, "source", None) for item in self.items}


_OPENING = FieldChange("restricted", True, False)


def _read(field: str, value: Any) -> Any:
    if field in LISTS:
        return None if value is None else _READERS[field].validate_python([value])[0]
    # A bug that was written by hand began with no title.
    return value if value == "" else _READERS[field].validate_python(value)


def is_restricted(item: object) -> bool:
    return bool(getattr(item, "restricted", False))


def restricted(item: Any) -> Any:
    return item.model_copy(update={"restricted": True}) if isinstance(item, Plain) else item


def differences(before: Record, after: Record) -> Iterator[FieldChange]:
    for field in SCALARS:
        if getattr(before, field) != getattr(after, field):
            yield FieldChange(field, getattr(before, field), getattr(after, field))
    for field in LISTS:
        if getattr(before, field) != getattr(after, field):
            pairs = paired(getattr(before, field), getattr(after, field))
            yield from (FieldChange(field, old, new) for old, new in pairs if old != new)


def applied(record: Record, changes: Iterable[FieldChange]) -> Record:
    values: dict[str, Any] = {}
    for field, old, new in changes:
        if field in SCALARS:
            values[field] = new
            continue
        items = values.setdefault(field, list(getattr(record, field)))
        if old is not None:
            if old in items:
                items.remove(old)
            else:
                items[:] = (item for item in items if identity(item) != identity(old))
        if new is not None:
            items.append(new)
    lists = {field: tuple(dict.fromkeys(values[field])) for field in LISTS if field in values}
    return record.model_copy(update=values | lists)


def as_of(revision: int, bug: Bug, current: Record) -> Record:
    """The record as it was, except that what has since been restricted stays so."""
    undoing = []
    for change in bug.changes.filter(revision__gt=revision).reverse():
        field, old, new = FieldChange.of(change)
        undoing.append(FieldChange(field, new, restricted(old) if change.restricted else old))
    return applied(current, undoing)


def edits_by_hand(bugs: Collection[Bug]) -> dict[int, list[FieldChange]]:
    edits = defaultdict(list)
    for change in Change.objects.filter(bug__in=bugs, by_hand=True).exclude(field="verifications"):
        edits[change.bug_id].append(FieldChange.of(change))
    return edits


def log(bug: Bug, found: list[FieldChange], author: Author) -> list[Change]:
    """The history entries for this revision. Earlier entries about what it hides are restricted here."""
    hidden, hidden_comments = _hidden_by(found, author)
    # Whoever lifts a restriction has seen the bug as it is now, not what was cut from it on the way.
    is_opened = _OPENING in found

    def reveals_hidden(difference: FieldChange) -> bool:
        if is_opened and difference != _OPENING:
            return True
        return bool(difference.subjects & hidden or difference.sources & hidden_comments)

    def is_withdrawn(difference: FieldChange) -> bool:
        """Advice that left with its comment is nobody's edit, so an import may fill the field again."""
        return bool(hidden_comments) and difference.field in ADVICE and not difference.new

    if hidden or is_opened:
        earlier = [
            each.pk for each in bug.changes.filter(restricted=False) if reveals_hidden(FieldChange.of(each))
        ]
        Change.objects.filter(pk__in=earlier).update(restricted=True)
    return [
        Change(
            bug=bug,
            revision=bug.revision,
            author=author.name,
            user=author.user,
            by_hand=author.by_hand and not is_withdrawn(difference),
            field=difference.field,
            old=to_jsonable_python(difference.old),
            new=to_jsonable_python(difference.new),
            restricted=any(map(is_restricted, difference.items)) or reveals_hidden(difference),
        )
        for difference in found
    ]


def _hidden_by(found: list[FieldChange], author: Author) -> tuple[set[Subject], set[str]]:
    """The subjects and the comments that these changes take out of sight."""
    hiding = [each for each in found if is_restricted(each.new) and not is_restricted(each.old)]
    if not author.by_hand:
        # To a client without the right, a comment that was made private has simply gone.
        hiding += [each for each in found if each.field == "comments" and each.new is None]
    comments = [each for each in hiding if each.field == "comments"]
    # A description that turns private leaves the body, and arrives as a comment.
    loses_body = any(each.field == "body" and not each.new for each in found)
    if any(each.old or loses_body for each in comments):
        # Whatever leaves with such a comment, a workaround or a version, may have been read from it.
        hiding += [each for each in found if each.old]
    subjects = {subject for each in hiding for subject in each.subjects}
    return subjects, {each.items[0].key for each in comments}
