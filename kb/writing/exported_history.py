"""Carries people's edits and merges from one base to another, through an export."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pydantic_core import to_jsonable_python

from kb.models import Bug, BugLink, Change
from kb.models.history import MergedBug
from kb.models.visibility import Viewer
from kb.records import BugKey, Record
from kb.sources.entries import SourceError
from kb.sources.plain.exported import ExportedBug, HandEdit
from kb.writing.history import FieldChange, edits_by_hand, is_restricted
from kb.writing.parts import LISTS, SCALARS, records_of
from kb.writing.purged import scrubber
from kb.writing.references import bugs_by_key
from kb.writing.rows import heirs_of, writing
from kb.writing.visible import visible_part

# No import changes a verification, so none needs protecting.
_EDITABLE = frozenset({*SCALARS, *LISTS}) - {"verifications"}


def exported_records(bugs: Sequence[Bug], viewer: Viewer) -> Iterator[Record]:
    """Pass a few hundred at a time."""
    edits, merged = defaultdict(list), defaultdict(list)
    changes = Change.objects.visible_to(viewer).filter(bug__in=bugs, by_hand=True, field__in=_EDITABLE)
    for change in changes.values("bug", *HandEdit.model_fields):
        edits[change["bug"]].append(change)
    for row in MergedBug.objects.filter(into__in=bugs).order_by("pk"):
        merged[row.into_id].append(BugKey(row.tracker, row.external_id))
    for bug, whole in zip(bugs, records_of(bugs), strict=True):
        record = visible_part(whole, viewer)
        past = {"edits": edits[bug.pk], "merged": merged[bug.pk]}
        yield ExportedBug.model_validate(dict(record) | past) if any(past.values()) else record


def read_edits(exported: ExportedBug) -> list[FieldChange]:
    """Raises if one of them is not a value that its field can hold."""
    found = []
    for edit in exported.edits:
        if edit.field not in _EDITABLE:
            raise SourceError(f"edits: there is no field {edit.field}.")
        difference = FieldChange.of(Change(field=edit.field, old=edit.old, new=edit.new))
        if edit.field in SCALARS:
            Record.model_validate({"id": "1", "title": "Any"} | {edit.field: difference.new})
        found.append(difference)
    return found


def adopt_past(bug: Bug, exported: ExportedBug, *, is_new: bool) -> None:
    """Give the bug the edits and the merged ids that it had in the other base."""
    with writing():
        _adopt_edits(bug, exported, is_new=is_new)
        taken = {*bugs_by_key(exported.merged), *heirs_of(exported.merged)}
        for key in dict.fromkeys(exported.merged):
            if key not in taken:
                bug.merged_bugs.create(tracker=key.tracker, external_id=key.id)
                BugLink.objects.filter(tracker=key.tracker, external_id=key.id).update(target=bug)


def _adopt_edits(bug: Bug, exported: ExportedBug, *, is_new: bool) -> None:
    """Where both bases changed the same thing since they parted, this one's edit stays."""
    scrub = scrubber()
    arriving = [
        FieldChange(field, *(Record.rewritten_value(field, value, scrub) for value in (old, new)))
        for field, old, new in read_edits(exported)
    ]
    held = Counter(edits_by_hand([bug])[bug.pk])
    changed_here = {subject for edit in held - Counter(arriving) for subject in edit.subjects}
    adopted = []
    for edit, difference in zip(exported.edits, arriving, strict=True):
        held[difference] -= 1
        if held[difference] < 0 and changed_here.isdisjoint(difference.subjects):
            adopted.append(
                Change(
                    bug=bug,
                    # Revision 0 is before all of this base's own, so no open form takes it for a clash.
                    revision=edit.revision if is_new else 0,
                    made=edit.made,
                    author=scrub(edit.author)[:200],
                    by_hand=True,
                    field=edit.field,
                    old=to_jsonable_python(difference.old),
                    new=to_jsonable_python(difference.new),
                    restricted=edit.restricted or any(map(is_restricted, difference.items)),
                )
            )
    Change.objects.bulk_create(adopted)
    if (latest := max((change.revision for change in adopted), default=0)) > bug.revision:
        bug.revision = latest
        bug.save(update_fields=["revision"])
