"""Sums up the last seven days of CI, for the overview page and the API."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Sum

from kb.models import Bug
from kb.models.runs import RunCount, Sighting
from kb.models.visibility import Viewer
from kb.runs import inbox, regressions
from kb.runs.counts import relevant_product_test
from kb.runs.periods import WEEK, first_day, start_of
from kb.runs.sightings import FAILED_HITS, HITS, REPORTS, HitFrequency

_TOP_BUGS = 15
_TOP_GROUPS = 5
_TOP_REGRESSIONS = 10


class FrequentBug(NamedTuple):
    bug: Bug
    frequency: HitFrequency
    hits_before: int  # Its hits in the week before this one.


@dataclass(frozen=True)
class WeekInCi:
    """The figures of the overview.

    A failed run is `explained` if all its failures are known, and `partly` explained if only some are.
    """

    runs: int
    failed: int
    explained: int
    partly: int
    hitters: list[FrequentBug]
    regressions: list[regressions.RegressionSummary]
    unknown: list[inbox.FailureGroup]

    @property
    def unexplained(self) -> int:
        return self.failed - self.explained - self.partly

    @property
    def share_explained(self) -> float | None:
        return self.explained / self.failed if self.failed else None


def week_in_ci(viewer: Viewer) -> WeekInCi:
    since = first_day(WEEK)
    sightings = Sighting.objects.visible_to(viewer)
    recent = sightings.filter(day__gte=since)
    top = list(
        recent.values_list("bug")
        .annotate(hits=HITS, failed=FAILED_HITS, reports=REPORTS)
        .order_by("-failed", "-hits", "-reports", "bug")[:_TOP_BUGS]
    )
    unknown = inbox.unexplained(viewer, since).filter(excerpt__ignored=False)
    with_known = set(recent.filter(run_failed=True).values_list("run", flat=True))
    with_unknown = set(unknown.values_list("run", flat=True))
    bugs = Bug.objects.select_related("product").defer("body").in_bulk([row[0] for row in top])
    hit_in = set(
        recent.filter(bug__in=bugs).exclude(run=None).values_list("bug", "target__product").distinct()
    )
    # The totals are read last, so that a run that arrives meanwhile cannot take a share past 100%.
    counts = list(
        RunCount.objects.filter(day__gte=since).values_list("product").annotate(Sum("runs"), Sum("failed"))
    )

    def runs_for(bug: Bug) -> tuple[int, int]:
        could_show = relevant_product_test(bug, {product for pk, product in hit_in if pk == bug.pk})
        return _totals([row for row in counts if could_show(row[0])])

    earlier = sightings.filter(bug__in=bugs, day__gte=first_day(2 * WEEK), day__lt=since)
    before = dict(earlier.values_list("bug").annotate(hits=HITS))
    runs, failed_runs = _totals(counts)
    return WeekInCi(
        runs=runs,
        failed=failed_runs,
        explained=len(with_known - with_unknown),
        partly=len(with_known & with_unknown),
        hitters=[
            FrequentBug(bugs[pk], HitFrequency(hits, failed, reports, *runs_for(bugs[pk])), before.get(pk, 0))
            for pk, hits, failed, reports in top
        ],
        regressions=regressions.summaries(
            regressions.open_regressions_for(viewer).filter(raised__gte=start_of(since))[:_TOP_REGRESSIONS],
            viewer,
        ),
        unknown=inbox.groups_of(inbox.tallies(unknown)[:_TOP_GROUPS], since),
    )


def _totals(counts: Sequence[tuple[str, int, int]]) -> tuple[int, int]:
    """Adds up the products' counts, and returns the number of all runs and of failed runs."""
    return sum(runs for _, runs, _ in counts), sum(failed for _, _, failed in counts)
