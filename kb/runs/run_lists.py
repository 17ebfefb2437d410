"""Lists runs with their known bugs, and the failures of one run."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Q, QuerySet

from kb.models import Bug
from kb.models.runs import Occurrence, Run, Sighting
from kb.models.visibility import Viewer


class ListedRun(NamedTuple):
    run: Run
    bugs: list[Bug]


class RunFailure(NamedTuple):
    occurrence: Occurrence
    bugs: list[Bug]


def latest_runs(runs: QuerySet[Run], viewer: Viewer, most: int, before: Run | None = None) -> list[ListedRun]:
    """Returns up to `most` runs, the latest first.

    A page starts `before` a run and not at an offset, so a late page is as quick as the first.
    """
    if before:
        runs = runs.filter(
            Q(finished__lt=before.finished) | Q(pk__lt=before.pk), finished__lte=before.finished
        )
    shown = list(runs.select_related("target").order_by("-finished", "-pk")[:most])
    bugs: dict[int | None, dict[int, Bug]] = defaultdict(dict)
    for sighting in _sightings(viewer).filter(run__in=shown):
        bugs[sighting.run_id][sighting.bug_id] = sighting.bug
    return [ListedRun(run, list(bugs[run.pk].values())) for run in shown]


def latest_runs_of(
    rows: QuerySet[Sighting] | QuerySet[Occurrence], viewer: Viewer, most: int
) -> list[ListedRun]:
    """Returns the latest of the runs that these sightings or occurrences belong to."""
    run_ids = (
        rows.exclude(run=None).order_by("-day", "-run__finished").values_list("run", flat=True)[: 3 * most]
    )
    return latest_runs(Run.objects.filter(pk__in=list(run_ids)), viewer, most)


def failures_of(run: Run, viewer: Viewer) -> list[RunFailure]:
    """Returns a run's failures with their bugs: first the unexplained, and last the ignored."""
    bugs = defaultdict(list)
    for sighting in _sightings(viewer).filter(run=run):
        bugs[sighting.excerpt_id].append(sighting.bug)
    occurrences = run.occurrences.visible_to(viewer).select_related("excerpt").defer("excerpt__terms")
    failures = [RunFailure(each, bugs[each.excerpt_id]) for each in occurrences.order_by("pk")]
    return sorted(failures, key=lambda each: (each.occurrence.excerpt.ignored, bool(each.bugs)))


def _sightings(viewer: Viewer) -> QuerySet[Sighting]:
    return Sighting.objects.visible_to(viewer).select_related("bug").defer("bug__body").order_by("pk")
