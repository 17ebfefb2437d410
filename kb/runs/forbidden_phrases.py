"""Tests a family's forbidden phrases on all that is kept of a run, as they are tested on a whole log."""

from collections.abc import Collection

from django.db.models import Q

from kb.batches import batched
from kb.families import with_relatives
from kb.logs.reader import read_lines
from kb.logs.signatures import SearchedLines, Signature
from kb.models import Symptom
from kb.models.runs import Excerpt, Occurrence, Run
from kb.runs.attribution import Attribution


def runs_ruled_out(excerpt: Excerpt, attribution: Attribution) -> set[int]:
    """The ids of the runs with this excerpt whose logs held a phrase that rules the bug out."""
    if not (patterns := _forbidden_patterns(attribution)):
        return set()
    runs = Run.objects.filter(occurrences__excerpt=excerpt)
    noted = runs.filter(ruled_out__isnull=False).values_list("pk", "ruled_out")
    ruled_out = {pk for pk, bug_ids in noted if attribution.bug_id in (bug_ids or ())}
    # A phrase that was added after a run can still be found in the run's other failures.
    beside = Occurrence.objects.filter(run__in=runs.values("pk"))
    texts = Excerpt.objects.filter(pk__in=beside.values("excerpt")).values_list("pk", "text")
    for ids in batched([pk for pk, text in texts.iterator() if _holds_any(text, patterns)]):
        ruled_out.update(beside.filter(excerpt__in=ids).values_list("run", flat=True))
    return ruled_out


def _forbidden_patterns(attribution: Attribution) -> set[str]:
    """A restricted phrase must not show in its effect on a sighting that the public sees."""
    symptoms = Symptom.objects.filter(bug__in=with_relatives([attribution.bug_id]), suggested=False)
    if not attribution.restricted:
        symptoms = symptoms.filter(Q(bug__restricted=False) | Q(bug=attribution.bug_id), restricted=False)
    phrases = [phrase for each in symptoms.values_list("forbidden", flat=True) for phrase in each]
    return set(Signature.of([], phrases, "").forbidden)


def _holds_any(text: str, patterns: Collection[str]) -> bool:
    return any(map(SearchedLines(read_lines(text)).find, patterns))
