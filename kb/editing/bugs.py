"""Creating and changing a bug, as a person with a role."""

import secrets
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any

from django.db.models import Max
from django.utils import timezone

from kb.editing.conflicts import (
    Conflict,
    ConflictError,
    details_disagree,
    join_changes,
    refuse_unseen,
    with_held_details,
)
from kb.editing.links import checked_link
from kb.editing.refusals import RefusedError
from kb.logs.signatures import pattern_error
from kb.models import Bug, Erratum, Product, User
from kb.models.locking import one_writer
from kb.models.visibility import Viewer, sees_restricted
from kb.records import (
    LOCAL_TRACKER,
    BugKey,
    CommentRecord,
    DismissedErrorRecord,
    ErratumRecord,
    LinkRecord,
    Record,
    SymptomRecord,
)
from kb.writing import Author, Stored, edit, records_of, store
from kb.writing.catalog import details_of
from kb.writing.history import FieldChange, applied, as_of, differences, is_restricted
from kb.writing.item_identity import identity
from kb.writing.references import bugs_by_key
from kb.writing.rows import heirs_of
from kb.writing.visible import items_out_of_reach, visible_part


def record_for(bug: Bug, viewer: Viewer) -> Record:
    return visible_part(records_of([bug])[0], viewer)


def create_bug(draft: Record, user: User) -> Bug:
    """Store a new bug under the next free local id, whatever id the draft has."""
    with one_writer():
        number = (Bug.objects.aggregate(last=Max("pk"))["last"] or 0) + 1
        while bugs_by_key(keys := [BugKey(LOCAL_TRACKER, f"KB-{number}")]) or heirs_of(keys):
            number += 1
        blank = Record(id=keys[0].id, title=draft.title)
        draft = draft.but(id=blank.id, tracker=blank.tracker, created=draft.created or timezone.now())
        stated = _checked(blank, draft, user)
        _refuse_restricted_items(None, applied(blank, stated), user)
        refuse_unseen(_contradicted_errata(stated, user), seen=())
        return store([applied(blank, stated)], Author.person(user))[0].bug


def change_bug(
    bug: Bug,
    user: User,
    change: Callable[[Record], Record],
    revision: int | None = None,
    seen: Collection[str] = (),
) -> Stored:
    """Applies `change` to the record as the user saw it at `revision`. What they cannot see stays as it is.

    Raises ConflictError rather than overwrite someone's work, unless that conflict's key is in `seen`.
    """
    author = Author.person(user)
    corrections: list[Conflict] = []

    def change_whole(record: Record) -> Record:
        now = base = visible_part(record, user)
        if revision is not None:
            base = visible_part(as_of(revision, bug, record), user)
        changes, conflicts = join_changes(_checked(base, change(base), user), base, now)
        _refuse_restricted_items(record, applied(now, changes), user)
        corrections.extend(_contradicted_errata(changes, user))
        refuse_unseen([*conflicts, *corrections], seen)
        return applied(record, changes)

    with one_writer():
        if revision is not None and not Bug.objects.filter(pk=bug.pk, revision__gte=revision).exists():
            raise ConflictError(f"Bug {bug.external_id} has no revision {revision}.")
        stored = edit(bug, change_whole, author)
        # Adding an erratum only fills its blanks, so replacing its details takes a second step.
        for correction in corrections:
            stored = edit(bug, partial(with_item, field="errata", new=correction.mine), author)
    return stored


def _refuse_restricted_items(stored: Record | None, wanted: Record, user: User) -> None:
    if items_out_of_reach(stored, wanted, user):
        raise RefusedError("Your account may not add this. Ask someone who reads restricted records.")


def _contradicted_errata(changes: Sequence[FieldChange], user: User) -> Iterator[Conflict]:
    """Yields a conflict for each added erratum that is already on record with other details."""
    added = {new.name: new for field, old, new in changes if field == "errata" and old is None and new}
    for erratum in Erratum.objects.visible_to(user).filter(name__in=added) if added else ():
        new, held = added[erratum.name], ErratumRecord.model_validate(details_of(erratum))
        if details_disagree(new, held):
            yield Conflict("errata", held, with_held_details(new, held))


def with_item(record: Record, field: str, new: Any, old: Any = None) -> Record:
    """Returns the record with `new` in place of `old`. Either may be None."""
    replaced = {identity(item) for item in (old, new) if item is not None}
    items = [item for item in getattr(record, field) if identity(item) not in replaced]
    return record.model_copy(update={field: tuple(items if new is None else [*items, new])})


def with_new_item(record: Record, field: str, item: Any) -> Record:
    """Returns the record with the item appended. If the list has it already, `change_bug` joins the two."""
    if field == "symptoms" and item.text.strip():  # "This is that bug" takes back "Not this bug".
        record = with_item(record, "dismissed_errors", None, DismissedErrorRecord(text=item.text))
    return record.model_copy(update={field: (*getattr(record, field), item)})


def add_item(bug: Bug, field: str, item: Any, user: User) -> Stored:
    return change_bug(bug, user, lambda record: with_new_item(record, field, item))


def add_symptom(bug: Bug, text: str, user: User) -> Stored:
    return add_item(bug, "symptoms", SymptomRecord(text=text), user)


def add_comment(bug: Bug, body: str, user: User, restricted: bool = False) -> Stored:
    comment = CommentRecord(
        key=f"local-{secrets.token_hex(4)}",
        author=Author.person(user).name,
        created=timezone.now(),
        body=body,
        restricted=restricted,
    )
    return add_item(bug, "comments", comment, user)


def _checked(before: Record, after: Record, user: User) -> Sequence[FieldChange]:
    found = []
    for field, old, new in differences(before, _with_recorded_errata_names(before, after)):
        if (new if field == "restricted" else is_restricted(new)) and not sees_restricted(user):
            raise RefusedError("Only someone who reads restricted records can restrict one.")
        if isinstance(new, SymptomRecord):
            check_symptom(new)
        elif isinstance(new, ErratumRecord):
            new = _checked_erratum(new, after.product)
        elif isinstance(new, LinkRecord):
            new = checked_link(before.key, new, user)
        found.append(FieldChange(field, old, new))
    return found


def _with_recorded_errata_names(before: Record, after: Record) -> Record:
    """Returns `after` with each added erratum spelled as on record, unless the change only respells one."""
    held = {erratum.name for erratum in before.errata}
    dropped = held - {erratum.name for erratum in after.errata}
    added = [erratum.name for erratum in after.errata if erratum.name not in held]
    spellings = Erratum.objects.exclude(name__in=dropped).spellings(added)
    errata = tuple(
        each.but(name=spellings[each.name]) if each.name in added else each for each in after.errata
    )
    return after if errata == after.errata else after.model_copy(update={"errata": errata})


def _checked_erratum(erratum: ErratumRecord, own_product: str) -> ErratumRecord:
    """Returns the erratum with its product's usual name, so that an alias is not taken for a disagreement."""
    if erratum.release and not (erratum.product or own_product):
        raise RefusedError("Name the product that this is a release of.", "product")
    product = erratum.product and Product.objects.named(erratum.product)
    return erratum.but(product=product.name) if product else erratum


def check_symptom(symptom: SymptomRecord) -> None:
    if not all(phrase.strip() for phrase in (*symptom.required, *symptom.forbidden)):
        raise RefusedError("A phrase cannot be empty.")
    if not (symptom.text.strip() or symptom.required or symptom.pattern):
        raise RefusedError("Give the error's text, a required phrase or a pattern.")
    if symptom.pattern and (problem := pattern_error(symptom.pattern)):
        raise RefusedError(problem, "pattern")
