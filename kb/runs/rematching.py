"""Matches earlier runs again when bugs change. Their logs are not kept, so their excerpts are matched."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from functools import partial

from django.db.models.functions import Left
from django.utils import timezone

from kb.batches import batched
from kb.families import with_relatives
from kb.faults import skipped_on_error
from kb.logs.symptoms import LONGEST_SYMPTOM
from kb.models import Bug, Symptom
from kb.models.runs import ChangedBugs, Excerpt, Occurrence, Sighting
from kb.runs import excerpts, regressions
from kb.runs.attribution import Attribution, answer_both_audiences, current_symptoms
from kb.runs.excerpt_index import ExcerptIndex, terms_of
from kb.runs.forbidden_phrases import runs_ruled_out
from kb.search.lookup import match_errors

_FEW_BUGS = 200
_NOTES = 2000
_BATCH = 20
_LEAST_SHARED = 0.25
_QUIET_TIME, _LONGEST_WAIT = timedelta(seconds=5), timedelta(minutes=10)


def is_behind() -> bool:
    return ChangedBugs.objects.exists() or Excerpt.objects.filter(rematches__gt=0).exists()


def follow_changed_bugs() -> bool:
    """Queues the excerpts that changed bugs may now match, and reviews the sightings of those bugs.

    Returns whether there was anything to do.
    """
    if not (notes := list(ChangedBugs.objects.order_by("pk")[:_NOTES])):
        return False
    changed = {pk for note in notes for pk in note.bug_ids}
    now = timezone.now()
    if (
        len(changed) > _FEW_BUGS
        and now - notes[-1].noted < _QUIET_TIME
        and now - notes[0].noted < _LONGEST_WAIT
    ):
        return False  # An import is under way, so this waits for its end.
    with skipped_on_error("the excerpts of changed bugs"):
        _queue_rematches(
            _excerpts_like({pk for note in notes if note.bears_on_matching for pk in note.bug_ids})
        )
    with skipped_on_error("the sightings of changed bugs"):
        sightings = Sighting.objects.all()
        is_few = len(changed) <= _FEW_BUGS
        regressions.review_sightings(
            sightings.filter(bug__in=with_relatives(changed)) if is_few else sightings
        )
    regressions.close_unsupported()
    ChangedBugs.objects.filter(pk__in=[note.pk for note in notes]).delete()
    return True


def _excerpts_like(bug_ids: Collection[int]) -> Iterable[int]:
    """Returns the ids of the excerpts that these bugs may match. Many bugs or a signature may match any."""
    if not bug_ids:
        return []
    if len(bug_ids) > _FEW_BUGS:
        return excerpts.unexpired_excerpts().values_list("pk", flat=True)
    bug_ids = with_relatives(bug_ids)
    symptoms = list(Symptom.objects.filter(bug__in=bug_ids))
    if any(symptom.is_signature for symptom in symptoms):
        return excerpts.unexpired_excerpts().values_list("pk", flat=True)
    # Unanalysed excerpts are listed before the index is built, or one analysed in between would be missed.
    ids = set(Excerpt.objects.filter(analysis=0).values_list("pk", flat=True))
    ids.update(
        Sighting.objects.filter(bug__in=bug_ids)
        .exclude(run=None)
        .values_list("excerpt", flat=True)
        .distinct()
    )
    reports = Bug.objects.filter(pk__in=bug_ids).values_list(Left("body", LONGEST_SYMPTOM), flat=True)
    index = ExcerptIndex()
    for text in (*reports, *(symptom.text for symptom in symptoms)):
        ids.update(index.overlapping(terms_of(text), _LEAST_SHARED))
    return ids


def _queue_rematches(excerpt_ids: Iterable[int]) -> None:
    """Queues them in batches, so that no run waits long, and in order, so that servers cannot deadlock."""
    for ids in batched(sorted(excerpt_ids)):
        excerpts.queue_rematch(Excerpt.objects.filter(pk__in=ids))


def rematch_queued_excerpts() -> bool:
    batch = list(Excerpt.objects.filter(rematches__gt=0).order_by("-rematches", "-day")[:_BATCH])
    for excerpt in batch:
        with skipped_on_error(f"excerpt {excerpt.pk}"):
            _match_again(excerpt)
        # It leaves the queue last, so a crash loses nothing, and stays in it if a bug changed meanwhile.
        Excerpt.objects.filter(pk=excerpt.pk, rematches=excerpt.rematches).update(rematches=0)
    if batch:
        regressions.close_unsupported()
    return bool(batch)


def _match_again(excerpt: Excerpt) -> None:
    answers = answer_both_audiences(partial(match_errors, excerpt.text))
    found = answers.attributions()
    _withdraw(excerpt, found, answers.insider.dismissed)
    for attribution in found:
        _attribute(excerpt, attribution)
    regressions.review_sightings(excerpt.sightings.all())


def _withdraw(excerpt: Excerpt, found: list[Attribution], dismissed: Collection[int]) -> None:
    """Deletes the excerpt's sightings whose bug has dismissed it, or whose symptom is gone.

    Failing to match the excerpt is not enough, since the whole log may have shown what the excerpt does not.
    """
    sightings = excerpt.sightings.exclude(bug__in=[each.bug_id for each in found])
    sightings.filter(bug__in=dismissed).delete()
    claims = set(sightings.values_list("bug", "symptom").distinct())
    for bug_id, symptom in claims - current_symptoms({bug_id for bug_id, _ in claims}).keys():
        sightings.filter(bug=bug_id, symptom=symptom).delete()


def _attribute(excerpt: Excerpt, attribution: Attribution) -> None:
    """Adds a sighting of the bug to each run with this excerpt, unless the run's log ruled the bug out."""
    bug_id, symptom, restricted = attribution
    sightings = excerpt.sightings.filter(bug=bug_id)
    sightings.exclude(symptom=symptom, restricted=restricted).update(symptom=symptom, restricted=restricted)
    ruled_out = runs_ruled_out(excerpt, attribution)
    for ids in batched(sorted(ruled_out)):
        sightings.filter(run__in=ids).delete()
    for ids in batched(sorted(excerpt.occurrences.without(sightings).values_list("pk", flat=True))):
        occurrences = Occurrence.objects.filter(pk__in=ids).select_related("run")
        Sighting.objects.bulk_create(
            (attribution.sighting(each) for each in occurrences if each.run_id not in ruled_out),
            ignore_conflicts=True,
        )
