"""Reads the profiles and the symptom texts that a paste is compared with."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.db.models.expressions import RawSQL
from django.db.models.functions import Left

from kb.logs.lines import LogLine
from kb.logs.reader import read_lines
from kb.logs.symptoms import LONGEST_SYMPTOM
from kb.models import Bug
from kb.models.prepared import PreparedQuery, Rows
from kb.models.search import SearchEntry
from kb.models.visibility import Viewer, sees_restricted
from kb.records import Record
from kb.search.base import Base
from kb.search.index.entries import profiled_symptoms
from kb.search.index.profiles import (
    FIRST_SYMPTOM,
    MOST_SYMPTOMS,
    REPORT,
    TITLE,
    ProfileInput,
    SymptomText,
    profiles_of,
)
from kb.search.rank.candidates import StoredProfile

PartKey = tuple[int, int]  # A bug's id, and the number of a part of its profile.


@dataclass(frozen=True)
class BugErrorText:
    """A symptom of a bug, or the title or the report of a bug that has none."""

    bug_id: int
    text: str
    is_symptom: bool = False
    symptom_id: int | None = None
    # This is False if the symptom is only suggested, or has a signature that decides for it.
    may_decide: bool = True

    @property
    def lines(self) -> list[LogLine]:
        return _lines(self.text)


_lines = lru_cache(maxsize=1000)(read_lines)


def profiles(bug_ids: Sequence[int], base: Base) -> list[StoredProfile]:
    """The profiles of these bugs that the viewer may see, and those of the base's drafts."""
    rows = _profiles(set(bug_ids) - base.drafts.keys(), base.viewer)
    stored = [StoredProfile(pk, reported, b"".join(parts)) for pk, reported, *parts in sorted(rows)]
    return [*stored, *(_draft_profile(pk, draft) for pk, draft in base.drafts.items())]


def texts(keys: Collection[PartKey], base: Base) -> dict[PartKey, BugErrorText]:
    """The text behind each of these parts of profiles. A part that is gone or hidden is left out."""
    by_bug: dict[int, list[BugErrorText | None]] = defaultdict(list)
    stored = [key for key in keys if key[0] not in base.drafts]
    with_symptoms = {bug_id for bug_id, number in stored if number >= FIRST_SYMPTOM}
    for bug_id, text, pk, restricted, *deferring in _symptoms(with_symptoms, base.viewer):
        # A write between the two queries can shift the parts, so visibility is checked again.
        is_hidden = restricted and not base.sees_restricted
        by_bug[bug_id].append(None if is_hidden else BugErrorText(bug_id, text, True, pk, not any(deferring)))
    reports = _reports({bug_id for bug_id, number in stored if number < FIRST_SYMPTOM}, base.viewer)
    for pk, draft in base.drafts.items():
        reports.append((pk, draft.title, draft.body[:LONGEST_SYMPTOM]))
        by_bug[pk] = [
            BugErrorText(
                pk,
                each.text[:LONGEST_SYMPTOM],
                True,
                None,
                not (each.suggested or each.required or each.pattern),
            )
            for each in draft.symptoms
            if each.text
        ]
    found = {
        (bug_id, number): recorded
        for bug_id, all_recorded in by_bug.items()
        for number, recorded in enumerate(all_recorded[-MOST_SYMPTOMS:], start=FIRST_SYMPTOM)
        if recorded
    }
    for pk, title, body in reports:
        found |= {(pk, TITLE): BugErrorText(pk, title), (pk, REPORT): BugErrorText(pk, body)}
    return found


@PreparedQuery
def _profiles(ids: RawSQL, viewer: Viewer) -> Rows:
    entries = SearchEntry.objects.filter(pk__in=ids)
    if sees_restricted(viewer):
        return entries.values_list("pk", "reported", "profile", "restricted_profile")
    return entries.filter(restricted=False).values_list("pk", "reported", "profile")


@PreparedQuery
def _symptoms(ids: RawSQL, viewer: Viewer) -> Rows:
    """The bugs' symptoms, hidden ones too, since a symptom's place among them all is its part's number."""
    columns = ("bug", Left("text", LONGEST_SYMPTOM), "pk", "restricted")
    return profiled_symptoms(ids).values_list(*columns, "suggested", "required", "pattern")


@PreparedQuery
def _reports(ids: RawSQL, viewer: Viewer) -> Rows:
    return (
        Bug.objects.visible_to(viewer)
        .filter(pk__in=ids)
        .values_list("pk", "title", Left("body", LONGEST_SYMPTOM))
    )


def _draft_profile(bug_id: int, draft: Record) -> StoredProfile:
    symptoms = tuple(SymptomText(each.text) for each in draft.symptoms if each.text)
    (profile,) = profiles_of([ProfileInput(draft.title, draft.body, symptoms)])
    return StoredProfile(bug_id, draft.created.toordinal() if draft.created else None, profile.public)
