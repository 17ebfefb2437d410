"""Keeps the search index in step with the bugs. The writer calls this inside its transaction."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from django.db import connection
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from kb.logs.terms import Ids
from kb.models import Bug, Symptom
from kb.models.inserting import insert_values
from kb.models.locking import BulkWriter, one_writer
from kb.models.prepared import listed
from kb.models.search import SearchEntry
from kb.records import Record
from kb.search.analyses import Analyses
from kb.search.index import counts, fulltext
from kb.search.index.profiles import ANALYSIS_VERSION, ProfileInput, SymptomText, profiles_of
from kb.search.segments import merge_segments_after

_BATCH = 500


def profiled_symptoms(bug_ids: Collection[int] | RawSQL) -> QuerySet[Symptom]:
    """The symptoms that a profile holds, in the order of its parts."""
    return Symptom.objects.filter(bug__in=bug_ids).exclude(text="").order_by("pk")


def analyse(records: Sequence[Record], analyses: Analyses) -> None:
    """Work out the profiles that `update` will need once these records are stored."""
    analyses.results_of(profiles_of, [_input_of(record) for record in records])


def _input_of(record: Record) -> ProfileInput:
    symptoms = tuple(SymptomText(each.text, each.restricted) for each in record.symptoms if each.text)
    return ProfileInput(record.title, record.body, symptoms, record.restricted)


def update(bug_ids: Collection[int], analyses: Analyses | None = None) -> None:
    """Even with no bugs this starts a new generation, which tells every process that something changed."""
    if not bug_ids:
        counts.record_change([], [], 0)
        return
    symptoms = defaultdict(list)
    for bug_id, text, restricted in profiled_symptoms(bug_ids).values_list("bug", "text", "restricted"):
        symptoms[bug_id].append(SymptomText(text, restricted))
    signed = Symptom.objects.filter(bug__in=bug_ids).exclude(required=[], forbidden=[], pattern="")
    signed_bugs = set(signed.values_list("bug", flat=True))

    bugs = Bug.objects.filter(pk__in=listed(bug_ids)).order_by("pk")
    rows = bugs.values_list("pk", "restricted", "created", "title", "body", named=True)
    inputs = [ProfileInput(bug.title, bug.body, tuple(symptoms[bug.pk]), bug.restricted) for bug in rows]
    profiles = (analyses or Analyses()).results_of(profiles_of, inputs)
    entries = [
        {
            "bug_id": bug.pk,
            "analysis": ANALYSIS_VERSION,
            "restricted": bug.restricted,
            "has_signature": bug.pk in signed_bugs,
            "reported": bug.created.toordinal() if bug.created else None,
            "profile": profile.public,
            "restricted_profile": profile.restricted,
            "terms": fulltext.spell(profile.keys),
        }
        for bug, profile in zip(rows, profiles, strict=True)
    ]
    removed, were_public = _delete(bug_ids)
    added = [profile.keys for profile in profiles]
    counts.record_change(added, removed, sum(not bug.restricted for bug in rows) - were_public)
    insert_values(SearchEntry, entries, feeds_fulltext=True)
    fulltext.run(connection, fulltext.statements(connection).AFTER_WRITE)


def remove(bug_ids: Collection[int]) -> None:
    removed, were_public = _delete(bug_ids)
    counts.record_change([], removed, -were_public)


def ensure_current(on_progress: Callable[[int, int], None] = lambda done, total: None) -> None:
    """Rebuild the entries that another version of the analysis made. If stopped, it resumes."""
    outdated = SearchEntry.objects.filter(Q(analysis__lt=ANALYSIS_VERSION) | Q(analysis__gt=ANALYSIS_VERSION))
    done, total = 0, outdated.count()
    while bug_ids := list(outdated.values_list("pk", flat=True)[:_BATCH]):
        with one_writer():
            update(bug_ids)
        done += len(bug_ids)
        on_progress(done, max(done, total))
    merge_segments_after(done, BulkWriter())


def compact() -> None:
    """Drop what is left of removed terms."""
    with one_writer():
        counts.fold_journal()
        fulltext.run(connection, fulltext.statements(connection).COMPACT)


def _delete(bug_ids: Collection[int]) -> tuple[list[Ids], int]:
    """Returns what these entries had added to the counts: their keys, and how many were public."""
    entries = SearchEntry.objects.filter(pk__in=bug_ids)
    if rows := list(entries.values_list("analysis", "terms", "restricted")):
        entries.delete()
    counted = [(terms, restricted) for analysis, terms, restricted in rows if analysis == ANALYSIS_VERSION]
    return [fulltext.unspell(terms) for terms, _ in counted], sum(not restricted for _, restricted in counted)
